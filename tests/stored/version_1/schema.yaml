version: 1
measure: gower
missing: ["?"]
balance: true
gaps: skip
csv: {delimiter: ","}
columns:
  x: {type: numeric, weight: 2, scale: zscore}
  mass: {type: numeric, transform: log, scale: rank}
  colour: {type: nominal, absent: none, match: loose}
  shape: {type: nominal, encode: one_hot}
  side: symmetric_binary
  flag: {type: asymmetric_binary, present: x, absent: ""}
  grade: {type: ordinal, levels: [low, mid, high], scale: podani}
  day: {type: datetime, format: "%d/%m/%Y"}
  hour: {type: circular, period: 24}
  place: {type: geo, lat: lat, lon: lon}
  spot: {type: point, coordinates: [lat, lon]}
  tags: {type: set, separator: "|"}
  words: {type: multiset, separator: " "}
  y: ignore
checks:
  - duplicates: {within: 0.01, max: 1%}
  - missing: {max: 20%}
