"""A first look at knownface that needs no camera."""
