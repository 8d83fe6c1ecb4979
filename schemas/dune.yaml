# yaml-language-server: $schema=dissim.schema.json
id: site
measure: bray_curtis
columns:
  "*": numeric
