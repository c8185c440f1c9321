"""The management page and the kiosk page, served on loopback."""
