# The paper takes the minimum of several longer walks. Would their median do as well?
study: median_rule
rule: my_rules.py:median
datasets: {wine: {}, heart: {}}
circle_curve: {}
comparison: {}
multi_dataset: {readings: walk, k: 2}
