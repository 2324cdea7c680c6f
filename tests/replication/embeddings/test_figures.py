import numpy as np
import pytest

from replication.common.files import save_figure, select_rows
from replication.data.uci import load_snapshot
from replication.embeddings.experiment import embed_dataset
from replication.embeddings.figures import plot_chain, plot_chain_pair
from replication.embeddings.projections import compute_projection


@pytest.mark.parametrize(("epsilon", "dimensions"), [(None, 2), (None, 3), (None, 5), (1e-9, 2)])
def test_figures_accept_any_class_name(tmp_path, epsilon, dimensions):
    labels = np.array([r"$\nonsense$", "_hidden", "third"] * 20)
    data = {"features": np.random.default_rng(0).normal(size=(60, 5)), "labels": labels}
    result = embed_dataset(data, "mine", epsilon, k=2, dimensions=dimensions)
    for figure in (plot_chain(result, "Q"), plot_chain_pair(result)):
        save_figure(figure, tmp_path / "figure.png")
        assert epsilon or len(figure.legends[0].texts) == 3 + (dimensions == 2)


def test_projection_keeps_each_point_on_its_side_of_the_boundary():
    result = embed_dataset(load_snapshot("heart"), "heart", 10, k=2, readings=["printed"])
    (halfspace,) = select_rows(result.measurements.halfspaces, chain="Q")
    P, Q = (
        compute_projection(result.embeddings["printed", chain]["coordinates"], [halfspace])
        for chain in "PQ"
    )
    Q.align_signs(P)
    normal, offset = Q.boundaries["sick"]
    is_error = (Q.points @ normal > offset) != (result.points["labels"] == "sick")
    assert is_error.sum() == halfspace["errors"]
