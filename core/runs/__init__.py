"""Runs: their records, the workers that advance them, and the store that keeps them."""
