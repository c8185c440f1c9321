"""From templates to names. numpy alone: no I/O, and no clock of its own."""
