"""Target-decoy estimation of the probability that each edge of a graph is false."""

from markovfilter.audit.edge_audit import MIN_EDGE_COUNT, Audit, audit_edges, audit_weights

__all__ = ["MIN_EDGE_COUNT", "Audit", "audit_edges", "audit_weights"]
