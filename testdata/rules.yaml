rules:
  - id: wire_transfer
    confidence: 0.95
    pattern: wire the money
