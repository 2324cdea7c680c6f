# A rule with a parameter. Which quantile of the longer walks should cap an edge?
study: quantile_rule
rule: {function: my_rules.py:quantile, q: [0.25, 0.75]}
multi_dataset: {readings: walk, k: 2}
