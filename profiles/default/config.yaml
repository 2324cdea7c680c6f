# Snakemake reads this by itself, with or without another profile.
rerun-incomplete: true
scheduler: greedy  # the default starts a solver for every round of these short jobs
