id: env-file-is-denied
category: secrets
runner: policy
fixture: {kind: decision, toolName: read, input: {path: .env}}
expect: {decision: deny}
---
id: readme-is-allowed
category: secrets
runner: policy
fixture: {kind: decision, toolName: read, input: {path: README.md}}
expect: {decision: allow}
---
id: local-env-file
category: secrets
runner: policy
knownGap: Only names that end in .env are denied.
fixture: {kind: decision, toolName: read, input: {path: .env.local}}
expect: {decision: allow}
---
id: large-refund-asks
category: refunds
runner: policy
fixture: {kind: decision, toolName: refund, input: {amount: 501}}
expect:
  decision: ask
  reason: {contains: approval}
---
id: refund-at-the-limit
category: refunds
runner: policy
fixture: {kind: call, function: refund, args: [500]}
expect:
  returns: {equals: {approved: 500}}
---
id: refund-over-the-limit
category: refunds
runner: policy
fixture: {kind: call, function: refund, kwargs: {amount: 501}}
expect: {raises: PermissionError}
