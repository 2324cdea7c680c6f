"""Sections 4.2 to 4.5: the embeddings of P and Q, and their error rates."""
