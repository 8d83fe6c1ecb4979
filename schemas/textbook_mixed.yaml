# yaml-language-server: $schema=dissim.schema.json
id: object
columns:
  test-1: nominal
  test-2: {type: ordinal, levels: [fair, good, excellent]}
  test-3: numeric
