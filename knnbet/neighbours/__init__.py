"""Exact nearest-neighbour search among earlier rows. Nothing here knows about sport."""
