"""Results as text for a terminal, laid out by rich."""
