"""One digit on its way through a network, and back."""
