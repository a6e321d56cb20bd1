"""Timings and accuracies. docs/benchmarks.md has the current figures and their method."""
