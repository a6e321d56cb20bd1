"""The two halves of the compare page."""
