"""The controls and the live monitor of every page that trains."""
