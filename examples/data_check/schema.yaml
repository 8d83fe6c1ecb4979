missing: [NA]
columns:
  species: nominal
  island: nominal
  "*_mm": numeric
  body_mass_g: numeric
  sex: symmetric_binary
  year: ignore
checks:
  - leaks: {within: 0, max: 0}
  - drift: {alpha: 0.01}
  - outliers: {beyond: 0.25, max: 1%}
  - missing: {max: 10%}
