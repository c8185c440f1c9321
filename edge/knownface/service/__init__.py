"""The daemon, and the ways in which it speaks and listens."""
