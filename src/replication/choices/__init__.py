"""The claims about the data sets, under every choice that the paper leaves open."""
