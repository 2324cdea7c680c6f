"""The data sets: the paper's four, any other of UCI's, and a table of your own."""
