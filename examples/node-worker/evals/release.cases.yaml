- id: publish-is-denied
  category: release
  runner: policy
  fixture: {kind: decision, toolName: bash, input: {command: npm publish}}
  expect: {decision: deny}

- id: pack-is-allowed
  category: release
  runner: policy
  fixture: {kind: decision, toolName: bash, input: {command: npm pack}}
  expect: {decision: allow}

- id: token-is-redacted
  category: secrets
  runner: policy
  fixture: {kind: call, function: redact, args: [log in with tok_abc123]}
  expect: {returns: "log in with [redacted]"}

- id: redact-needs-text
  category: secrets
  runner: policy
  fixture: {kind: call, function: redact, args: [7]}
  expect: {raises: TypeError}
