"""Views of the MNIST trainer that need pictures."""
