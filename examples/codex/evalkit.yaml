cases: [evals]
target: codex
targets:
  codex: {type: codex}
