# Sections 4.2 to 4.5: the embeddings of P and Q, and the errors of a half-space in them.

EMBEDDING_CAPTION = (
    "The leading eigenvectors, under the first and the last reading. In the plane, dashes "
    "mark the half-space, and points outside the frame count in its errors too."
)


rule embed:
    """Standardize, build P and Q, embed them, and count the errors."""
    input:
        data=get_job_input,
        code=code(),
    output:
        "build/embed/{job}.pkl",
    log:
        "build/logs/embed/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/embed.py"


rule embeddings:
    input:
        parts=[job for name in DATASETS for job in list_embedding_jobs(name)],
        code=code(drawing=True),
    output:
        table(
            "error_rates",
            "0 Summary",
            "The errors of the best half-space, for each data set, reading and chain.",
        ),
        [list_embedding_figures(name) for name in DATASETS],
    log:
        f"{BUILD}/logs/embeddings.log",
    priority: 1
    conda:
        ENVIRONMENT
    script:
        "../scripts/embeddings.py"
