# The verdicts of all experiments, and the page to read.

OUTPUTS = list_outputs(EXPERIMENTS)
CLAIMS = [path for path in OUTPUTS if path.startswith(f"{BUILD}/claims/")]


rule verdicts:
    input:
        parts=CLAIMS,
        code=code("summary", drawing=True),
    output:
        table(
            "claims",
            "0 Summary",
            "Each checkable statement, what was measured, the verdict that follows, and in how "
            "many combinations of open choices it holds.",
        ),
        table(
            "choices",
            "0 Summary",
            "Each claim under each combination of the choices that the paper leaves open.",
        ),
        figure(
            "claims",
            "0 Summary",
            "Each claim, split by the open choice that decides it. A box is filled as far as the "
            "claim holds over the other choices.",
        ),
    log:
        f"{BUILD}/logs/verdicts.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/verdicts.py"


OUTPUTS += rules.verdicts.output if CLAIMS else []


rule article:
    input:
        text=ROOT / "docs/replication.md",
        style=REPLICATION / "pages/page.css",
        results=list(OUTPUTS),
        code=code("pages", "comparison", "multi_dataset"),
    output:
        "results/replication.html",
    log:
        f"{BUILD}/logs/article.log",
    conda:
        ENVIRONMENT
    params:
        versions=VERSIONS,
    script:
        "../scripts/article.py"


rule study_page:
    input:
        style=REPLICATION / "pages/page.css",
        results=list(OUTPUTS),
        code=code("pages"),
    output:
        f"{RESULTS}/index.html",
    log:
        f"{BUILD}/logs/study_page.log",
    conda:
        ENVIRONMENT
    params:
        study=STUDY,
        captions={path: text for path, text in CAPTIONS.items() if path in OUTPUTS},
        settings=SETTINGS_YAML,
        versions=VERSIONS,
    script:
        "../scripts/study_page.py"


# The article's words are about the paper's settings, so no other numbers go into it.
PAGE = rules.study_page.output if STUDY else rules.article.output if AT_PAPER_SETTINGS else []
OUTPUTS += PAGE
