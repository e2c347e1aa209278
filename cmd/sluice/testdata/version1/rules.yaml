rules:
  - {id: attack, confidence: 0.99, pattern: ATTACK}
