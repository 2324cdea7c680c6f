"""The filter rules, which reweight the edges of a graph."""
