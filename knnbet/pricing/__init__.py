"""A forecast set against the prices on offer: verdicts, stakes and the bet sheet."""
