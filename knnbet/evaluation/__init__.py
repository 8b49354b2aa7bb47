"""Judging forecasts on matches that they had not seen, and choosing settings."""
