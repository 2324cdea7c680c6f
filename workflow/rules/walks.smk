# Textbook facts about random walks, and what the filter does to the walk.


rule walk_simulation:
    input:
        code=code("walks"),
    output:
        "build/walk_simulation/{job}.pkl",
    log:
        "build/logs/walk_simulation/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/walk_simulation.py"


rule walk_circles:
    input:
        code=code("walks"),
    output:
        "build/walk_circles/{job}.pkl",
    log:
        "build/logs/walk_circles/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/walk_circles.py"


WALK_SEED = config["seed"][0]
WALK_CIRCLE = {"circle": CIRCLES[0], "k": CIRCLE["k"][0], "rule": CIRCLE["rule"][0]}


rule walks:
    input:
        simulation=shared(rules.walk_simulation, "walks", walks=config["walks"], seed=WALK_SEED),
        circles=shared(rules.walk_circles, "edges", edges=CIRCLE["edges"], **WALK_CIRCLE),
        embedded=[list_embedding_jobs(name)[0] for name in CONFIGURED_PAPER_DATASETS],
        code=code("walks", drawing=True),
    output:
        table(
            "walk_simulation",
            "Random walks",
            "Each formula beside its estimate from simulated walks, with the standard error. For "
            "a distance, se is the distance that sampling alone would leave.",
        ),
        figure(
            "walk_simulation",
            "Random walks",
            "The formulas against simulated walks on three groups of 15 points. On the diagonal "
            "they agree.",
        ),
        figure(
            "walk_embeddings",
            "Random walks",
            "On a connected graph both embeddings show the groups. With the edges between groups "
            "removed, the spectral one maps each to a point and the commute one overlays them.",
        ),
        table(
            "walk_comparison",
            "Random walks",
            "Ncut of the true classes, spectral gap and median commute times of P and Q. A "
            "separation is the probability that a pair within a class is closer than one between "
            "classes.",
        ),
        figure(
            "walk_comparison",
            "Random walks",
            "Q over P. The classes of the circle are its two halves, and its values are medians "
            "over trials with that many random edges.",
        ),
        claims=f"{BUILD}/claims/walks.pkl",
    log:
        f"{BUILD}/logs/walks.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/walks.py"
