"""The gradient descent page: optimisers racing down a map of the loss."""
