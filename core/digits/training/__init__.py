"""What the shipped network learns from, besides MNIST."""
