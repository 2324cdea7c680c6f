"""networkx, pandas and AnnData objects, to arrays and back."""
