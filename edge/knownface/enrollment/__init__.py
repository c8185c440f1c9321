"""From pictures of a person to their samples."""
