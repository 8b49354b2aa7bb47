"""Figures that describe a match before it starts, each as of its own date."""
