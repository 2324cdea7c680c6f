# Section 4.7: other ways to filter, on the circle, on noisy manifolds and on real sets.

COMPARISON = config["comparison"]
# Each job loads scikit-learn and may compile the clustering, which takes longer than a set does.
BATCHES = [["roll", "moons", "rings"], ["iris", "wine", "heart", "ionosphere", "wdbc", "digits"]]


rule comparison_circle:
    input:
        code=code("comparison"),
    output:
        "build/comparison_circle/{job}.pkl",
    log:
        "build/logs/comparison_circle/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/comparison_circle.py"


rule comparison_sets:
    input:
        code=code("comparison"),
    output:
        "build/comparison_sets/{job}.pkl",
    log:
        "build/logs/comparison_sets/{job}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/comparison_sets.py"


rule comparison:
    input:
        parts=[
            job
            for user_rule in [None, *filter(get_rule_file, config["rule"])]
            for job in list_comparison_jobs(user_rule)
        ],
        code=code("comparison", drawing=True),
    output:
        table(
            "comparison",
            "4.7 Beyond the paper",
            "Each way to clean a graph: its score with a 95% interval over the trials, and the "
            "shares of false and true edges that it removes. The score is the share of circles "
            "recovered, the rank correlation along the Swiss roll, and otherwise the adjusted "
            "Rand index (ARI).",
        ),
        figure(
            "comparison",
            "4.7 Beyond the paper",
            "The paper's filters and others, with 95% intervals over the trials.",
        ),
    log:
        f"{BUILD}/logs/comparison.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/comparison.py"
