"""From neighbours to a forecast, its error, and the value of a price."""
