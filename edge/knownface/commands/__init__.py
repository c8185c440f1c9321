"""Everything that can be asked of a device. Each request is declared once, with all that is done for it."""
