# More points give each true edge more triangles. Does a denser circle withstand more random edges?
study: circle_size
circle_curve:
  edges: [10, 20, 40, 80, 160, 320]
  filters: {k: 2, rule: min}
circle: {points: [100, 50, 200], trials: 50}
