rules: [rules.yaml]
no_builtin_rules: true
brokers: [localhost:9092]
agents:
  researcher: {mode: monitor}
