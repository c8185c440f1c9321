"""Many people at once, from a spreadsheet and a folder of photos."""
