"""From a filtered graph to cluster labels, at one level or at several."""
