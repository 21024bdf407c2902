"""Exploring a labelled file, training on it, and comparing models. It needs the `train` extra."""
