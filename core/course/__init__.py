"""Lessons and homework: what to run, and how to tell from the result whether a goal is met."""
