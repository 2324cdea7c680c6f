# P against Q on many data sets. src/replication/multi_dataset/README.md has the protocol.

from replication.multi_dataset.datasets import SNAPSHOT_DIRECTORY, check_dataset_selection

MULTI_DATASET = config["multi_dataset"]
MULTI_DATASET_RULES = list(dict.fromkeys(["min", *config["rule"]]))
MULTI_DATASET_SECTION = "5 Does the filter help?"
DATASETS_PER_JOB = 6  # starting a job takes about as long as one data set

try:
    check_dataset_selection(MULTI_DATASET["datasets"], MULTI_DATASET["uci"])
except ValueError as error:
    sys.exit(f"Error in the configuration: {error}")


rule multi_dataset_snapshot:
    input:
        tables=get_job_input,
        code=code("multi_dataset"),
    output:
        "build/multi_dataset_snapshot/{job}.pkl",
    log:
        "build/logs/multi_dataset_snapshot/{job}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/multi_dataset_snapshot.py"


rule multi_dataset_uci:
    input:
        table=get_job_input,
        code=code("multi_dataset"),
    output:
        "build/multi_dataset_uci/{job}.pkl",
    log:
        "build/logs/multi_dataset_uci/{job}.log",
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/multi_dataset_uci.py"


rule multi_dataset:
    input:
        parts=[job for name in MULTI_DATASET_RULES for job in list_multi_dataset_jobs(name)],
        code=code("multi_dataset", drawing=True),
    output:
        table(
            "multi_dataset_verdicts",
            MULTI_DATASET_SECTION,
            "Each rule against P and against the paper's rule, min: the mean change in error in "
            "percentage points, averaged over the bandwidths, its 95% interval over the data sets, "
            "and the verdict.",
        ),
        table(
            "multi_dataset_summary",
            MULTI_DATASET_SECTION,
            "Q − P in percentage points at each bandwidth, with a 95% interval over the data sets.",
        ),
        table(
            "multi_dataset",
            MULTI_DATASET_SECTION,
            "The errors of the best half-plane under P and Q on each sample. A degenerate "
            "embedding has no count.",
        ),
        (
            figure(
                "multi_dataset_rules",
                MULTI_DATASET_SECTION,
                "Each rule against P and against the paper's rule, min, with 95% intervals over "
                "the data sets.",
            )
            if MULTI_DATASET_RULES[1:]
            else []
        ),
        figure(
            "multi_dataset",
            MULTI_DATASET_SECTION,
            "The paper's rule, min, against P. A row shows a data set's mean and range over the "
            "bandwidths and seeds. The last has the 95% interval over the data sets.",
        ),
        figure(
            "multi_dataset_settings",
            MULTI_DATASET_SECTION,
            "The paper's rule, min, against P for each reading, k and bandwidth, with 95% "
            "intervals over the data sets.",
        ),
    log:
        f"{BUILD}/logs/multi_dataset.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/multi_dataset.py"
