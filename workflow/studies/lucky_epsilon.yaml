# Is the paper's ε = 100 a lucky point for WDBC? No: under the printed reading Q's error falls
# between 85 and 100, and stays below P's up to 200. A third eigenvector removes the fall.
study: lucky_epsilon
readings: printed
datasets:
  wdbc:
    sweep: {epsilon: [50, 70, 85, 90, 95, 100, 120, 140, 200], k: 2, dimensions: [2, 3]}
