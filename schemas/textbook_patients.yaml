# yaml-language-server: $schema=dissim.schema.json
id: name
columns:
  gender: symmetric_binary
  fever: asymmetric_binary  # two people without a symptom are not thereby alike
  cough: asymmetric_binary
  "test-?": {type: asymmetric_binary, present: P}
