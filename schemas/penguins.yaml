# yaml-language-server: $schema=dissim.schema.json
missing: [NA]
columns:
  species: nominal
  island: nominal
  bill_length_mm: numeric
  bill_depth_mm: numeric
  flipper_length_mm: numeric
  body_mass_g: numeric
  sex: symmetric_binary
  year: {type: ordinal, weight: 0}  # described, but not compared
