missing: [NA]
columns:
  species: nominal
  island: nominal
  "*_mm": numeric
  body_mass_g: numeric
  sex: symmetric_binary
  year: ignore
checks:
  - rows: {min: 50%}
  - missing: {max: 10%}
  - unseen: {columns: [species, island]}
  - duplicates: {max: 0, level: warn}
  - leaks: {within: 0, max: 0}
  - outliers: {beyond: 0.25, max: 1%}
  - drift: {alpha: 0.01, tolerance: 1%}
