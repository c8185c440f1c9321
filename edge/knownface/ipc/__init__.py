"""The daemon's local socket."""
