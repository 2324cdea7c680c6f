"""The numbers and tables that the README and the docs take from the results."""
