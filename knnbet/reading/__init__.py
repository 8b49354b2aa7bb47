"""From files and DataFrames to a History or Fixtures. Text is parsed here, once.

`history.py` and `fixtures.py` lead the way. `parsing` makes saved tables of bytes, `cleaning` puts
each under our names, and `merging` makes one history of them all, which `cache.py` keeps.
"""
