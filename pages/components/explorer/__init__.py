"""The five views of the activation explorer."""
