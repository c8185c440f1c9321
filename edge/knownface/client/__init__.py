"""The asking side: this computer, or paired devices over MQTT."""
