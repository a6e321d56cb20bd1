"""The parts of the page for housing and for tables of your own."""
