"""From files and DataFrames to a History or Fixtures. Text is parsed here, once."""
