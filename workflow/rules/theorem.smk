# Section 3.2: the theorem by simulation.

THEOREM = config["theorem"]


rule theorem_trials:
    input:
        code=code("theorem"),
    output:
        "build/theorem_trials/{job}.pkl",
    log:
        "build/logs/theorem_trials/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/theorem_trials.py"


THEOREM_JOBS = [
    shared(rules.theorem_trials, "n", epsilons=THEOREM["np"], trials=THEOREM["trials"], **each)
    for each in expand_grid(
        n=THEOREM["n"], seed=config["seed"], k=THEOREM["k"], rule=THEOREM["rule"]
    )
]


rule theorem:
    input:
        parts=THEOREM_JOBS,
        code=code("theorem", drawing=True),
    output:
        table(
            "theorem",
            "3 Error detection",
            "Mean numbers of random edges added and surviving, with 95% intervals, beside the "
            "theorem's bound and its three terms. The column clean is the share of trials with "
            "no survivor.",
        ),
        figure(
            "theorem",
            "3 Error detection",
            "The theorem on five graphs, for the first filter, with 95% intervals. Below, the "
            "survivors are split by the proof's cases; a mean of zero is not drawn, and means "
            "below 1 rest on few events.",
        ),
        claims=f"{BUILD}/claims/theorem.pkl",
    log:
        f"{BUILD}/logs/theorem.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/theorem.py"
