"""From neighbours to a probability and its error."""
