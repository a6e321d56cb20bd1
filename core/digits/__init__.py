"""Reading handwriting: from strokes and pictures to an answer."""
