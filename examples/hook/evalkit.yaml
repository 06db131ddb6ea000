cases: [evals]
target: guard
targets:
  guard: {type: hook, protocol: claude-code, command: ./guard.sh}
