"""The audit's ranking, calibration and false discovery rate, on real and generated graphs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

import markovfilter as mf
from benchmarks.audit_graphs import generate_graph
from benchmarks.harness import RESULTS
from benchmarks.network_data import (
    NETWORKS,
    PROTEIN_NETWORKS,
    add_false_edges,
    load_network,
    load_protein_network,
)
from markovfilter.base.types import BoolArray, FloatArray
from markovfilter.plots import style
from replication.comparison.methods import FILTER_METHODS

type Scores = dict[str, float | str]

FDR = 0.1
SEED = 1
GENERATED_SEEDS = range(100, 190)
UNIFORM_RATIOS = (0.02, 0.1, 0.5)  # false edges per true edge
NOISE_CASES = [
    ("uniform", 0),
    *(("uniform", ratio) for ratio in UNIFORM_RATIOS),
    ("degree", 0.5),
    ("bunches", 0.5),
]
BIN_COUNT = 10


def score_audit(
    true_weights: sparse.csr_array, W: sparse.csr_array
) -> tuple[Scores, BoolArray, FloatArray]:
    """Return the scores of the audit of W, and each edge's label and probability."""
    audit, edges = mf.audit_edges(W), sparse.triu(W).tocoo().coords
    is_false, p_false = true_weights[edges] == 0, audit.probability[edges]
    suspects = audit.suspects(FDR)
    suspect_count = len(suspects[0])
    true_suspect_count = np.count_nonzero(true_weights[suspects]) if suspect_count else 0
    low, high = audit.false_share_interval
    scores: Scores = {
        "model": audit.model,
        "false_share": is_false.mean(),
        "estimate": audit.false_share,
        "low": low,
        "high": high,
        "covered": int(low <= is_false.mean() <= high),
        "suspects": suspect_count,
        "fdp": true_suspect_count / max(1, suspect_count),
    }
    if is_false.any():
        precisions, recalls, _ = precision_recall_curve(is_false, p_false)
        scores |= {
            "auc": roc_auc_score(is_false, p_false),
            "average_precision": average_precision_score(is_false, p_false),
            "recall": (suspect_count - true_suspect_count) / is_false.sum(),
            "best_recall": recalls[precisions >= 1 - FDR].max(),
        }
    return scores, is_false, p_false


def score_networks() -> None:
    """Write the scores of each network and noise case, and the pooled reliability table."""
    rows, bin_sums = [], []
    for name in NETWORKS:
        true_weights, _ = load_network(name)
        for noise_model, ratio in NOISE_CASES:
            W = add_false_edges(true_weights, ratio, SEED, noise_model)
            scores, is_false, p_false = score_audit(true_weights, W)
            if is_false.any():
                jaccard = FILTER_METHODS["Jaccard"](W)[sparse.triu(W).tocoo().coords]
                scores["auc_jaccard"] = roc_auc_score(is_false, -jaccard)
            rows.append({"network": name, "noise": noise_model, "ratio": ratio} | scores)
            if noise_model == "uniform" and ratio:
                bins = np.minimum(p_false * BIN_COUNT, BIN_COUNT - 1).astype(int)
                columns = {"p_false": p_false.astype(float), "planted": is_false, "edges": 1}
                edges = pd.DataFrame({"ratio": ratio, "bin": bins} | columns)
                bin_sums.append(edges.groupby(["ratio", "bin"]).sum())
    pd.DataFrame(rows).round(4).to_csv(RESULTS / "audit.csv", index=False)
    reliability = pd.concat(bin_sums).groupby(["ratio", "bin"]).sum()
    for column in "p_false", "planted":
        reliability[column] /= reliability.edges
    reliability.round(4).to_csv(RESULTS / "audit_reliability.csv")
    plot_reliability()
    summarize_scores()


def plot_reliability() -> None:
    figure = style.new_figure(3.6)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.6", linewidth=1, label="Perfect calibration")
    curves = pd.read_csv(RESULTS / "audit_reliability.csv").groupby("ratio")
    for (ratio, curve), fmt in zip(curves, ["^:", "s--", "o-"], strict=True):
        axes.plot(curve.p_false, curve.planted, fmt, label=f"{ratio:.0%} planted")
    axes.set(xlabel="Mean p_false", ylabel="Fraction of planted edges", aspect="equal")
    axes.legend(loc="upper left")
    figure.savefig(RESULTS / "audit_reliability.png", bbox_inches="tight")


def _iterate_generated_scores() -> Iterator[Scores]:
    for seed in GENERATED_SEEDS:
        graph = generate_graph(seed)
        n_vertices = graph.true_weights.shape[0]
        yield {
            "seed": seed,
            "family": graph.family,
            "vertices": n_vertices,
            "degree": graph.true_weights.nnz / n_vertices,
            "blocks": graph.block_count,
        } | score_audit(graph.true_weights, graph.noisy_weights)[0]


def score_generated_graphs() -> None:
    scores = pd.DataFrame(_iterate_generated_scores())
    scores.round(4).to_csv(RESULTS / "audit_generated.csv", index=False)
    summarize_scores()


def _summarize_suspects(runs: pd.DataFrame, min_suspects: int) -> Scores:
    large = runs[runs.suspects >= min_suspects]
    return {
        "Recall": runs.recall.mean(),
        "Best recall": runs.best_recall.mean(),
        "FDP": runs.fdp.mean(),
        "FDP over 0.2": f"{(large.fdp > 2 * FDR).sum()} of {len(large)}",
    }


def summarize_scores() -> None:
    """Write the two tables of docs/audit.md."""
    networks = pd.read_csv(RESULTS / "audit.csv").groupby(["noise", "ratio"], sort=False)
    network_rows = [
        {
            "Planted": f"{ratio:.0%} {noise}" if ratio else "none",
            "False share": runs.false_share.mean(),
            "Estimate": runs.estimate.mean(),
            "AUC": runs.auc.mean(),
            "AUC, Jaccard": runs.auc_jaccard.mean(),
            "Average precision": runs.average_precision.mean(),
        }
        | _summarize_suspects(runs, 20)
        for (noise, ratio), runs in networks
    ]
    generated = pd.read_csv(RESULTS / "audit_generated.csv")
    generated_rows = [
        {
            "Family": family,
            "Graphs": len(runs),
            "Coverage": runs.covered.mean(),
            "Width": (runs.high - runs.low)[runs.auc > 0.9].median(),
            "AUC": runs.auc.mean(),
        }
        | _summarize_suspects(runs, 100)
        for family, runs in [*generated.groupby("family"), ("all", generated)]
    ]
    for name, rows in ("audit_summary", network_rows), ("audit_generated_summary", generated_rows):
        pd.DataFrame(rows).round(3).to_csv(RESULTS / f"{name}.csv", index=False)


def score_proteins() -> None:
    """Write the AUC of each method on interactions whose false edges nobody planted."""
    rows = []
    for name in PROTEIN_NETWORKS:
        W, i, j, is_true = load_protein_network(name)
        rankings = {"Audit": -mf.audit_edges(W).probability, "Own confidence": W}
        for method in "min", "quorum", "Jaccard", "Network Enhancement":
            rankings[method] = FILTER_METHODS[method](W)
        aucs = {method: roc_auc_score(is_true, M[i, j]) for method, M in rankings.items()}
        rows.append({"Proteins": name} | aucs)
    pd.DataFrame(rows).round(3).to_csv(RESULTS / "proteins.csv", index=False)


SUBCOMMANDS = {
    "networks": score_networks,
    "generated": score_generated_graphs,
    "proteins": score_proteins,
    "draw": plot_reliability,
}


def run_benchmarks() -> None:
    score_networks()
    score_generated_graphs()
    score_proteins()
