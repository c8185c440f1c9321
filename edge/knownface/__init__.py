"""What runs on the device: camera in, identities out."""

__version__ = "0.1.0"
