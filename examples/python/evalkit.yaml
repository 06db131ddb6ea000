cases: [evals]
target: guard
targets:
  guard:
    type: python
    decide: "guard:decide"
    functions:
      refund: "guard:check_refund"
