"""What a network of digits has learnt, and how it can be fooled."""
