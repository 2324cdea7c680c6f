# The workflow writes this: the settings of the results in this directory.
circle:
  edges: [5, 10, 20]
  epsilon: [0.02]
  k: [5]
  points: [100]
  rule: [min]
  trials: 200
  weight: [1]
circle_curve:
  edges: [1, 2, 5, 10, 20, 40, 80, 160]
  filters:
  - k: [2]
    rule: [min]
  - k: [5]
    rule: [min]
  - k: [2]
    rule: [product]
comparison:
  circle_edges: [10, 40, 80, 180, 240]
  edges_per_point: [0, 3, 10]
  seeds: 3
  trials: 100
datasets:
  heart:
    epsilon: [10]
    k: [2]
    sweep:
      epsilon: [1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 100, 300, 1000]
      k: [2, 5]
  ionosphere:
    dimensions: [3]
    epsilon: [10]
    k: [5]
    sweep:
      epsilon: [1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 100, 300, 1000]
      k: [2, 5]
  wdbc:
    epsilon: [100]
    k: [2]
    sweep:
      epsilon: [3, 10, 30, 50, 70, 85, 90, 95, 100, 120, 140, 200, 300, 1000, 3000]
      k: [2, 5]
  wine:
    epsilon: [10]
    k: [2]
    sweep:
      epsilon: [1, 2, 3, 5, 7, 9, 9.95, 10, 11, 14, 20, 30, 50, 100, 300, 1000]
      k: [2, 5]
multi_dataset:
  datasets: [contraceptive, cytology, dermatology, digits, dna, ecoli, german, glass, haberman, iris,
    magic, mammographic, maternal, pen_digits, red_wine, satellite, shuttle, sonar, spambase, spectf,
    thyroid, vehicle, votes, yeast]
  epsilon_factors: [0.125, 0.5, 2]
  false_edges_per_point: [0, 2]
  k: [2, 5]
  max_rows: 200
  readings: [printed, symmetrized, walk]
  seeds: 3
  uci: []
readings: [printed, symmetrized, walk]
rule: []
seed: [0]
theorem:
  k: [2]
  n: [900]
  np: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]
  rule: [min, product]
  trials: 200
walks: 10000
