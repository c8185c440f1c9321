"""Measure accuracy on labelled footage, through the same pipeline as the daemon."""
