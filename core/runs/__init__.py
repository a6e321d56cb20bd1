"""Runs: the workers that advance them and the store that keeps them. Start at `lab.py`."""
