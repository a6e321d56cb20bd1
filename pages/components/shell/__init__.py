"""What every page has: its frame, its visitor, and its settings with their address."""
