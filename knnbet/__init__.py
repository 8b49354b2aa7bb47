"""Find the most similar earlier matches, and see whether a price is worth taking."""

__version__ = "0.1.0"
