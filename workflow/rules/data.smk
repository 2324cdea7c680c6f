# The data sets.

DATASETS = config["datasets"]
CONFIGURED_PAPER_DATASETS = [name for name in DATASETS if name in PAPER_DATASETS]
LABELLED_DATASETS = [name for name in DATASETS if DATASETS[name]["labelled"]]


localrules:
    download,
    uci_table,


rule download:
    """One of the paper's sets, from UCI or from the snapshot."""
    input:
        code=code(),
    output:
        "build/download/{job}.pkl",
    log:
        "build/logs/download/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/download.py"


rule uci_table:
    input:
        code=code(),
    output:
        "build/uci_table/{job}.pkl",
    log:
        "build/logs/uci_table/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/uci_table.py"


rule own_table:
    input:
        table=get_job_input,
        code=code(),
    output:
        "build/own_table/{job}.pkl",
    log:
        "build/logs/own_table/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/own_table.py"
