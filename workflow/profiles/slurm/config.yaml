# Runs the workflow on Slurm; see docs/slurm.md.
executor: slurm
jobs: 100  # submitted at once
cores: 2  # the most that one submission asks for
local-cores: 1
latency-wait: 60  # seconds for a file to appear on the shared file system
slurm-init-seconds-before-status-checks: 10
slurm-status-command: squeue  # the default, sacct, waits for ever where accounting is off

# Every rule has one thread. Memory is in MB and time in minutes, for one job.
default-resources: {mem_mb: 1000, runtime: 15}

# These jobs take a few seconds, less than a submission costs, so they are submitted in batches.
groups:
  sweep_part: sweep
  circle_trials: circles
  circle_line: circles
  comparison_circle: circles
group-components: {sweep: 8, circles: 4}
