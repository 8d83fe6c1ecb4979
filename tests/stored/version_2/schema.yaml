id: site
measure: gower
long: {column: name, value: value}
columns:
  wet: symmetric_binary
  place: text
  soil: {type: nominal, match: exact}
  "*": numeric
