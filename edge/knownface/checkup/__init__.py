"""How well a device is set up: what its camera sees, and the checks behind `doctor`."""
