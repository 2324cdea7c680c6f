"""Any supported graph type to a validated weight matrix."""

from markovfilter.base.types import GraphLike, Weights
from markovfilter.base.weights import validate_weights
from markovfilter.interop.names import VertexNames, convert_input


def convert_weights(W: GraphLike, *, loops: bool = True) -> tuple[Weights, VertexNames]:
    """Return W as `validate_weights` does, and the vertex names with which to wrap results."""
    matrix, names = convert_input(W)
    return validate_weights(matrix, loops=loops, names=names.get_labels()), names
