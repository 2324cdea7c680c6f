import networkx as nx
import pytest
from matplotlib.figure import Figure

import markovfilter as mf


@pytest.mark.parametrize("n_clusters", ["auto", 3])
def test_curve_has_all_scores_and_markers_have_the_levels(n_clusters):
    model = mf.FilteredClustering(n_clusters).fit(nx.ring_of_cliques(6, 8))
    ax = mf.plot_cluster_levels(model, Figure().subplots())
    curve, markers = (list(map(tuple, line.get_xydata())) for line in ax.lines)
    assert curve == sorted(model.level_scores_.items())
    assert markers == [(level.n_clusters, level.score) for level in model.levels_]
    assert ax.texts[0].get_text() == f"#1\nK={model.n_clusters_}"


@pytest.mark.parametrize("model", [mf.FilteredClustering(), mf.FilteredEmbedding()])
def test_model_without_levels_is_rejected(model):
    with pytest.raises(ValueError, match="model must be a fitted FilteredClustering"):
        mf.plot_cluster_levels(model)
