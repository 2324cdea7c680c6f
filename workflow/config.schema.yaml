# What a config may hold. The defaults are the paper's settings, which the pages describe.
# Wherever a list is allowed, a single value counts as a list of one.
$schema: https://json-schema.org/draft/2020-12/schema

$defs:
  name: &name
    type: string
    pattern: '^\w[\w-]{0,59}\Z'
    description: a name of at most 60 letters, digits, _ and -
  list: &list {type: array, minItems: 1, uniqueItems: true}
  positive: &positive {type: number, exclusiveMinimum: 0}
  k: &k {<<: *list, items: {type: integer, minimum: 2, maximum: 100}}
  rule: &rule {<<: *list, items: {type: string, format: rule}}
  edges: &edges {<<: *list, items: {type: integer, minimum: 0}}
  dimensions: &dimensions {<<: *list, items: {type: integer, minimum: 2, maximum: 20}}
  column: &column {type: [string, integer]}
  section: &section {type: object, additionalProperties: false, default: {}}

type: object
additionalProperties: false
properties:
  study: *name
  source: {enum: [auto, uci, bundled], default: auto}
  uci_api: {type: string, pattern: "^https?://", description: an http or https address}
  seed: {<<: *list, items: {type: integer, minimum: 0, maximum: 1000000}, default: 0}
  rule: {<<: *rule, minItems: 0, default: []}
  readings: {<<: *list, items: {enum: [printed, symmetrized, walk]}, default: [printed, symmetrized, walk]}
  datasets:
    type: object
    propertyNames: *name
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      properties:
        path: {type: string, format: path, pattern: "^[^{}]+$", description: a path without braces}
        uci: {type: integer, minimum: 1}
        label: *column
        use: {type: array, items: *column}
        ignore: {type: array, items: *column}
        features: {<<: *list, items: {type: integer, minimum: 1}}
        missing: {<<: *list, items: {enum: [dropped, imputed]}}
        deviation: {<<: *list, items: {enum: [sample, population]}}
        epsilon: {<<: *list, items: *positive}
        k: *k
        rule: *rule
        dimensions: *dimensions
        sweep:
          type: object
          additionalProperties: false
          properties:
            epsilon: {type: array, items: *positive}
            k: {type: array, items: {type: integer, minimum: 1, maximum: 100}}
            rule: {<<: *rule, uniqueItems: false}
            dimensions: *dimensions
    default:
      wine: {epsilon: 10, k: 2, sweep: {epsilon: [1, 2, 3, 5, 7, 9, 9.95, 10, 11, 14, 20, 30, 50, 100, 300, 1000], k: [2, 5]}}
      heart: {epsilon: 10, k: 2, sweep: &sweep {epsilon: [1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 100, 300, 1000], k: [2, 5]}}
      wdbc: {epsilon: 100, k: 2, sweep: {epsilon: [3, 10, 30, 50, 70, 85, 90, 95, 100, 120, 140, 200, 300, 1000, 3000], k: [2, 5]}}
      ionosphere: {epsilon: 10, k: 5, dimensions: 3, sweep: *sweep}
  resamples: {type: integer, deprecated: true}  # accepted, with a warning that it has no effect
  multi_dataset:
    <<: *section
    properties:
      datasets:
        <<: *list
        minItems: 0
        items: *name
        default: [contraceptive, cytology, dermatology, digits, dna, ecoli, german, glass, haberman, iris, magic, mammographic,
          maternal, pen_digits, red_wine, satellite, shuttle, sonar, spambase, spectf, thyroid, vehicle, votes, yeast]
      uci: {<<: *list, minItems: 0, items: {type: integer, minimum: 1}, default: []}
      readings: {<<: *list, items: {enum: [printed, symmetrized, walk]}, default: [printed, symmetrized, walk]}
      epsilon_factors: {<<: *list, items: *positive, default: [0.125, 0.5, 2]}
      k: {<<: *k, default: [2, 5]}
      false_edges_per_point: {<<: *list, items: {type: number, minimum: 0, maximum: 30}, default: [0, 2]}
      max_rows: {type: integer, minimum: 20, maximum: 3000, default: 200}
      seeds: {type: integer, minimum: 1, default: 3}
  circle:
    <<: *section
    properties:
      points: {<<: *list, items: {type: integer, minimum: 10, maximum: 1000}, default: 100}
      epsilon: {<<: *list, items: *positive, default: 0.02}
      weight: {<<: *list, items: *positive, default: 1}
      edges: {<<: *edges, default: [5, 10, 20]}
      k: {<<: *k, default: 5}
      rule: {<<: *rule, default: min}
      trials: {type: integer, minimum: 1, default: 200}
  circle_curve:
    <<: *section
    properties:
      edges: {<<: *edges, default: [1, 2, 5, 10, 20, 40, 80, 160]}
      filters:
        type: array
        items:
          type: object
          additionalProperties: false
          required: [k, rule]
          properties: {k: *k, rule: *rule}
        default: [{k: 2, rule: min}, {k: 5, rule: min}, {k: 2, rule: product}]
  theorem:
    <<: *section
    properties:
      n: {<<: *list, items: {type: integer, minimum: 25, maximum: 3000}, default: 900}
      np: {<<: *list, items: {<<: *positive, maximum: 100}, default: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]}
      k: {<<: *k, default: 2}
      rule: {<<: *rule, default: [min, product]}
      trials: {type: integer, minimum: 2, maximum: 2000, default: 200}
  comparison:
    <<: *section
    properties:
      circle_edges: {<<: *list, items: {type: integer, minimum: 0, maximum: 4950}, default: [10, 40, 80, 180, 240]}
      trials: {type: integer, minimum: 2, default: 100}
      edges_per_point: {<<: *list, items: {type: number, minimum: 0, maximum: 30}, default: [0, 3, 10]}
      seeds: {type: integer, minimum: 2, default: 3}
  walks: {type: integer, minimum: 100, maximum: 200000, default: 10000}
