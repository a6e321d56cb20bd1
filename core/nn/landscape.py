"""The loss of a model with two weights, and the way that optimisers take down it."""
