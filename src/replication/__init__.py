"""The replication of Steinerberger's paper: data sets, experiments, claims and figures."""
