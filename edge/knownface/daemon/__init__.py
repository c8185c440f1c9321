"""The frame loop, and the program around it."""
