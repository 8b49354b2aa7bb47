"""Odds, margins, expected value and stakes. Nothing here knows about neighbours."""
