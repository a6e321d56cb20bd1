"""Backpropagation through a tiny network, number by number."""
