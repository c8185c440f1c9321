"""Joins recognition, proof and the door, for a door and for a login alike."""
