# The claims about the data sets: always at the paper's ε and k, under each choice that it leaves open.


rule measure_choices:
    input:
        data=get_job_input,
        code=code("choices", "walks"),
    output:
        "build/measure_choices/{job}.pkl",
    log:
        "build/logs/measure_choices/{job}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        settings=get_job_settings,
    script:
        "../scripts/measure_choices.py"


CHOICE_JOBS = [
    shared(rules.measure_choices, name, needs=get_dataset_job(name), dataset=name)
    for name in CONFIGURED_PAPER_DATASETS
]


rule choices:
    input:
        parts=CHOICE_JOBS,
        code=code("choices", "walks", drawing=True),
    output:
        figure(
            "diffusion_distance",
            "0 Summary",
            "A class's spread is its median diffusion distance within, over that to the other "
            "points. Below 1, it is smaller under Q than under P.",
        ),
        claims=f"{BUILD}/claims/choices.pkl",
    log:
        f"{BUILD}/logs/choices.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/choices.py"
