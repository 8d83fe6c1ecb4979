# yaml-language-server: $schema=dissim.schema.json
id: FILE
measure: hamming
missing: [LNF, PLOT3, PLOT5, LOTSC, NIPH, NIPHEM, ALM, ASM, PAMA, "0"]
columns:
  "*": {type: nominal, strip: [INF-]}
