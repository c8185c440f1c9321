"""Proof that a person is there, and not a picture of them. Stepped by the caller's clock; no I/O."""
