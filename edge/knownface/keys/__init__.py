"""A device's key, the keys that it trusts, and the messages that they sign."""
