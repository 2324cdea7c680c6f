# Error against ε, k, the rule and the dimension.

SWEPT_DATASETS = [name for name in LABELLED_DATASETS if DATASETS[name]["sweep"]["epsilon"]]
SWEEP_CAPTION = (
    "Error of the half-space against the bandwidth, for P and each filter. A curve breaks off "
    "where rounding error would decide its embedding. A ring marks an eigenvalue crossing within "
    "2% of ε."
)
SPECTRA_CAPTION = (
    "The error of P and of one filter, above the leading eigenvalues and the number of "
    "points that carry each eigenvector. The last eigenpair is the first that is not used."
)


rule sweep_part:
    input:
        data=get_job_input,
        code=code("sweep"),
    output:
        "build/sweep_part/{job}.pkl",
    log:
        "build/logs/sweep_part/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/sweep_part.py"


SWEEP_JOBS = [job for name in SWEPT_DATASETS for job in list_sweep_jobs(name)]


rule sweep:
    input:
        parts=SWEEP_JOBS,
        code=code("sweep", drawing=True),
    output:
        table(
            "sweep",
            "0 Summary",
            "Errors over the grid of settings. A degenerate setting has no count.",
        ),
        [
            figure(f"sweep_{name}", get_report_section(name), SWEEP_CAPTION)
            for name in SWEPT_DATASETS
        ],
    log:
        f"{BUILD}/logs/sweep.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/sweep.py"


rule spectra:
    input:
        embeddings=rules.embeddings.input.parts,
        sweeps=SWEEP_JOBS,
        code=code("sweep", drawing=True),
    output:
        table(
            "spectra",
            "0 Summary",
            "The leading eigenvalues and participation ratios of each embedding that is not "
            "degenerate.",
        ),
        [
            figure(f"spectra_{name}", get_report_section(name), SPECTRA_CAPTION)
            for name in SWEPT_DATASETS
        ],
        (
            figure("mechanisms", "0 Summary", "Two jumps in Q's error, above Q's spectrum.")
            if AT_PAPER_SETTINGS
            else []
        ),
    log:
        f"{BUILD}/logs/spectra.log",
    conda:
        ENVIRONMENT
    params:
        has_mechanisms=AT_PAPER_SETTINGS,
    script:
        "../scripts/spectra.py"
