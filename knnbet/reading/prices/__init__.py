"""Lists of prices: snapshots, The Odds API's answers, and users' tables with one row a price."""
