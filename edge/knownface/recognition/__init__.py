"""From templates to names. numpy alone, with no clock of its own and no file but its own data."""
