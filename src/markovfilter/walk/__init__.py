"""Random walks on weighted graphs: stationary distribution, cuts, hitting and commute times."""

from markovfilter.walk.commute import commute_times
from markovfilter.walk.components import extract_largest_component
from markovfilter.walk.cuts import ncut, step_probability
from markovfilter.walk.embedding import commute_embedding
from markovfilter.walk.hitting import hitting_times
from markovfilter.walk.stationary import distance_to_stationarity, stationary_distribution

__all__ = [
    "commute_embedding",
    "commute_times",
    "distance_to_stationarity",
    "extract_largest_component",
    "hitting_times",
    "ncut",
    "stationary_distribution",
    "step_probability",
]
