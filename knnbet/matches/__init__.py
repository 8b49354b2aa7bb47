"""From files to a History: reading, column names, dates, download and simulation."""
