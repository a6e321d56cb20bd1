"""Homework: a teacher sets it, a student answers it, and the app marks it."""
