"""Being managed over MQTT, without trusting the broker. docs/protocol.md describes the messages."""
