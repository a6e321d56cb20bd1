"""What a small network makes of a plane or a line."""
