"""A relay that opens for people who are allowed and have proved that they are there."""
