"""Error rates over a grid of ε, k and the rule."""
