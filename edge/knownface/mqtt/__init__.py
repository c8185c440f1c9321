"""The broker: events, discovery, and being managed without trusting it. docs/protocol.md has the messages."""
