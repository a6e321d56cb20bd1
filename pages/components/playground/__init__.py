"""The playground: a small network, its data and its training, on one screen."""
