"""Manage devices from another computer, over MQTT."""
