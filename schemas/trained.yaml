# yaml-language-server: $schema=dissim.schema.json
id: person
columns:
  age: numeric
  educ: numeric
  race: nominal
  married: symmetric_binary
  nodegree: symmetric_binary
  re74: numeric
  re75: numeric
  re78: ignore  # earnings afterwards: the outcome, which must not choose the matches
