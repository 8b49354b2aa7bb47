"""Where matches come from when the user has no files: downloads and simulation."""
