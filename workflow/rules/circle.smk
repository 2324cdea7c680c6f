# Section 4.6: the circle with random edges.

from replication.common.settings import Circle, format_circle_figure_name

CIRCLE, CURVE = config["circle"], config["circle_curve"]
SHAPES = expand_grid(points=CIRCLE["points"], epsilon=CIRCLE["epsilon"], weight=CIRCLE["weight"])
CIRCLES = [Circle(**shape, seed=seed) for shape in SHAPES for seed in config["seed"]]
CIRCLE_CAPTION = (
    "The first trial, with the same random edges for P and Q. The grey line joins neighbours on "
    "the true circle; the counts are over all trials."
)


rule circle_trials:
    input:
        code=code(),
    output:
        "build/circle_trials/{job}.pkl",
    log:
        "build/logs/circle_trials/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/circle_trials.py"


CIRCLE_JOBS = [
    shared(rules.circle_trials, "edges", trials=CIRCLE["trials"], **each)
    for each in expand_grid(
        circle=CIRCLES, rule=CIRCLE["rule"], k=CIRCLE["k"], edges=CIRCLE["edges"]
    )
]
CIRCLE_FIGURES = [
    format_circle_figure_name(edges, chain) for edges in CIRCLE["edges"] for chain in "PQ"
]


rule circle:
    input:
        parts=CIRCLE_JOBS,
        code=code(drawing=True),
    output:
        table(
            "circle",
            "4.6 Random errors",
            "Trials in which all points stay in cyclic order, with 95% intervals; trials with "
            "winding number 1; and the mean fraction of neighbours that stay adjacent.",
        ),
        figure(
            "circle",
            "0 Summary",
            "The circle with the most random edges, as P and Q embed it in the first trial.",
        ),
        [figure(name, "4.6 Random errors", CIRCLE_CAPTION) for name in CIRCLE_FIGURES],
        claims=f"{BUILD}/claims/circle.pkl",
    log:
        f"{BUILD}/logs/circle.log",
    conda:
        ENVIRONMENT
    params:
        plotted_count=len(CIRCLE["edges"]),
    script:
        "../scripts/circle.py"


rule circle_line:
    """One line of the curve."""
    input:
        code=code(),
    output:
        "build/circle_line/{job}.pkl",
    log:
        "build/logs/circle_line/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/circle_line.py"


CURVE_FILTERS = [
    {"k": 1, "rule": "min"},
    *(each for lists in CURVE["filters"] for each in expand_grid(**lists)),
]
CURVE_JOBS = [
    shared(rules.circle_line, "k", edges=CURVE["edges"], trials=CIRCLE["trials"], circle=c, **each)
    for c in CIRCLES
    for each in CURVE_FILTERS
]


rule circle_curve:
    input:
        parts=CURVE_JOBS,
        code=code(drawing=True),
    output:
        table(
            "circle_curve",
            "4.6 Random errors",
            "Circles recovered by P and by each filter, with 95% intervals.",
        ),
        figure(
            "circle_curve",
            "4.6 Random errors",
            "Three scores of the embedded circle in the walk reading, from the strictest, which "
            "has 95% intervals, to the most lenient. Every curve sees the same random edges.",
        ),
    log:
        f"{BUILD}/logs/circle_curve.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/circle_curve.py"
