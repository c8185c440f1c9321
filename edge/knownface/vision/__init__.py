"""From a picture to faces and their templates."""
