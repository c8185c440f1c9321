"""Cameras, streams, clips and photos, as 160x120 frames."""
