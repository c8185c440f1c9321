"""What every layer uses: errors, files, settings, the home and events."""
