"""The Python interface. Each function takes paths or DataFrames, and prints nothing."""
