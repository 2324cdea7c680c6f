# Edit, then run `make`: only what depends on a change is computed again.
# docs/workflow.md explains every key, and how a study keeps your results apart from the paper's.

source: auto  # auto: download from UCI, else use the bundled snapshot | uci | bundled
seed: 0
# Your own filter, for the sweeps, the circle's curve, the comparison and the multi-dataset study:
# rule: {function: my_rules.py:quantile, q: [0.25, 0.5]}
readings: [printed, symmetrized, walk]  # whose eigenvectors embed the data sets below

# epsilon is the kernel's bandwidth and k the filter's depth; these are the paper's.
# A sweep tries every combination of its lists, and may also list `rule: [min, product]`.
# Each set also takes `features: 10`, `missing: imputed` and `deviation: population`.
datasets:
  wine:
    epsilon: 10
    k: 2
    sweep: {epsilon: [1, 2, 3, 5, 7, 9, 9.95, 10, 11, 14, 20, 30, 50, 100, 300, 1000], k: [2, 5]}
  heart:
    epsilon: 10
    k: 2
    sweep: {epsilon: [1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 100, 300, 1000], k: [2, 5]}
  wdbc:
    epsilon: 100
    k: 2
    sweep: {epsilon: [3, 10, 30, 50, 70, 85, 90, 95, 100, 120, 140, 200, 300, 1000, 3000], k: [2, 5]}
  ionosphere:
    epsilon: 10  # the paper gives none
    k: 5
    dimensions: 3
    sweep: {epsilon: [1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 100, 300, 1000], k: [2, 5]}
  # Your own table. Without an epsilon, one is chosen and swept around.
  # mine: {path: my.csv, label: species}
  # iris: {uci: 53}

# P against Q on 24 further data sets, with intervals over the sets.
multi_dataset:
  uci: []  # ids of more UCI sets to add
  epsilon_factors: [0.125, 0.5, 2]  # times each sample's median squared distance
  k: [2, 5]
  false_edges_per_point: [0, 2]
  max_rows: 200  # in each sample
  seeds: 3  # samples of each set

# Figures 14 to 19. Each number of random edges gets its figures and rows in results/circle.csv.
circle: {points: 100, epsilon: 0.02, weight: 1, edges: [5, 10, 20], k: 5, rule: min, trials: 200}

# The share of circles recovered against the number of random edges, for P and for each filter.
circle_curve:
  edges: [1, 2, 5, 10, 20, 40, 80, 160]
  filters: [{k: 2, rule: min}, {k: 5, rule: min}, {k: 2, rule: product}]

# The theorem by simulation. Each pair of the n vertices is joined with probability p = np / n.
theorem: {n: 900, np: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30], k: 2, rule: [min, product], trials: 200}

# Beyond the paper: its filters against the library's own and against rivals.
comparison:
  circle_edges: [10, 40, 80, 180, 240]
  trials: 100  # on the circle
  edges_per_point: [0, 3, 10]  # random edges added to the neighbour graphs of real sets
  seeds: 3  # for each real set; a noisy manifold gets twice as many

walks: 10000  # simulated walks behind each check of the random-walk formulas
