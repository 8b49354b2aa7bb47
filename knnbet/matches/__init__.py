"""History, Fixtures and clubs, as typed columns. Nothing here reads or writes a file."""
