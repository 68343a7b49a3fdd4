"""Vectors for words and tokens: loading, training, joining and reshaping them."""
