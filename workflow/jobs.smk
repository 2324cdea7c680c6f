# Functions that list the jobs and figures for the settings.

from itertools import batched

from replication.common.settings import format_embedding_figure_name


def get_dataset_job(name):
    origin, entry = DATASETS[name]["origin"], DATASETS[name]
    service = {"source": config["source"], "api": config.get("uci_api")}
    dimensions = sorted({*entry["settings"]["dimensions"], *entry["sweep"]["dimensions"]})
    if name in PAPER_DATASETS:
        return shared(rules.download, name, dataset=name, **service)
    if "uci" in origin:
        return shared(rules.uci_table, name, dimensions=dimensions, **origin, **service)
    return shared(rules.own_table, name, needs=origin["path"], dimensions=dimensions, **origin)


def get_report_section(name):
    return (
        f"{PAPER_DATASETS[name].section} {get_dataset_title(name)}"
        if name in PAPER_DATASETS
        else "Your tables"
    )


def list_dataset_inputs(name):
    """Return the settings that a data set's jobs have in common, for each preprocessing."""
    common = {"needs": get_dataset_job(name), "dataset": name, "readings": config["readings"]}
    return [common | {"preprocessing": options} for options in DATASETS[name]["preprocessing"]]


def list_embedding_jobs(name):
    """List a job for each of the data set's settings. The figures show the first."""
    return [
        shared(rules.embed, name, **inputs, **settings)
        for inputs in list_dataset_inputs(name)
        for settings in expand_grid(**DATASETS[name]["settings"])
    ]


def list_embedding_figures(name):
    names = [
        format_embedding_figure_name(name, "P"),
        format_embedding_figure_name(name, "Q"),
        f"pair_{name}",
    ]
    return [
        path for each in names for path in figure(each, get_report_section(name), EMBEDDING_CAPTION)
    ]


def list_sweep_jobs(name):
    """List a job for each batch of ε, dimension and rule. The first rule's jobs also compute P."""
    sweep, jobs = DATASETS[name]["sweep"], []
    # On the paper's small data sets, one ε takes less time than the start of a job.
    batches = list(batched(sweep["epsilon"], 8 if name in PAPER_DATASETS else 1))
    depths = sorted(set(sweep["k"]) - {1})
    for inputs in list_dataset_inputs(name):
        for each in expand_grid(
            epsilons=batches, dimensions=sweep["dimensions"], rule=sweep["rule"]
        ):
            k = [1, *depths] if each["rule"] == sweep["rule"][0] else depths
            jobs.append(shared(rules.sweep_part, name, k=k, **inputs, **each))
    return jobs


def list_comparison_jobs(rule):
    """List the jobs of a user-defined rule, or of all built-in methods if `rule` is None."""
    common = {"seed": config["seed"][0]} | ({"rule": rule} if rule else {})
    circle = common | {"trials": COMPARISON["trials"]}
    sets = common | {"trials": COMPARISON["seeds"], "edges": sorted(COMPARISON["edges_per_point"])}
    counts = sorted(COMPARISON["circle_edges"])
    jobs = [shared(rules.comparison_circle, "edges", edges=edges, **circle) for edges in counts]
    return jobs + [
        shared(rules.comparison_sets, names[0], names=names, **sets) for names in BATCHES
    ]


def list_multi_dataset_jobs(rule):
    """List a job for each batch of the snapshot and each download. Those of `min` also compute P."""
    keys = ["readings", "epsilon_factors", "false_edges_per_point", "max_rows"]
    seed_count = MULTI_DATASET["seeds"]
    settings = {key: MULTI_DATASET[key] for key in keys} | {
        "rule": rule,
        "k_values": [1] * (rule == "min") + MULTI_DATASET["k"],
        "seeds": [config["seed"][0] * seed_count + index for index in range(seed_count)],
    }
    jobs = []
    for names in batched(MULTI_DATASET["datasets"], DATASETS_PER_JOB):
        files = [str(SNAPSHOT_DIRECTORY / f"{name}.csv") for name in names]
        jobs.append(
            shared(rules.multi_dataset_snapshot, names[0], needs=files, names=names, **settings)
        )
    service = {"source": config["source"], "api": config.get("uci_api")}
    for uci_id in MULTI_DATASET["uci"]:
        name = f"uci_{uci_id}"
        download = shared(rules.uci_table, name, uci=uci_id, dimensions=[], **service)
        jobs.append(shared(rules.multi_dataset_uci, name, needs=download, name=name, **settings))
    return jobs
