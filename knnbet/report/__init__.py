"""Results laid out for people: the tables, the charts and the HTML report."""
