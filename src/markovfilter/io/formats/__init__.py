"""One reader for each file format. `registry` maps file suffixes to them."""
