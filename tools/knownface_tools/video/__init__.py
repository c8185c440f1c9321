"""Clips and photos played through the pipeline, and what is drawn on them."""
