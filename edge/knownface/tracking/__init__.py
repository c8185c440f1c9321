"""Faces followed from frame to frame, and the pipeline that turns them into events."""
