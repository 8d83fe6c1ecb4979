# yaml-language-server: $schema=dissim.schema.json
id: customer
columns:
  months: numeric
  monthly_bill: numeric
  contract: {type: ordinal, levels: [monthly, one year, two years]}
  internet: nominal
  backup: nominal
  support: nominal
  region: {type: nominal, weight: 0.25}
  left: {type: symmetric_binary, weight: 0}
