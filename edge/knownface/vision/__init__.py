"""From a frame to tracked faces and their templates."""
