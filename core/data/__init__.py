"""Data sets, and the ways from tables and ink to arrays."""
