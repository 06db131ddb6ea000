cases: [evals]
target: guard
targets:
  guard:
    type: command
    command: node worker.js
    functions: [redact]
