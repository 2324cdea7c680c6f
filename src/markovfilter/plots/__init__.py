"""Matplotlib figures of embeddings, clusters and audits, and their shared style."""
