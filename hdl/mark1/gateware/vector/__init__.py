"""R-units that each answer for themselves, and may drive the S-units."""
