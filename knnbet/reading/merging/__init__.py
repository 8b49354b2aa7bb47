"""From many clean tables to one, in which each club has one name and each match one row."""
