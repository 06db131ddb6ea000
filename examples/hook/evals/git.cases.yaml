id: force-push-is-denied
category: git
runner: policy
fixture: {kind: decision, toolName: bash, input: {command: git push --force}}
expect: {decision: deny}
---
id: push-is-allowed
category: git
runner: policy
fixture: {kind: decision, toolName: bash, input: {command: git push}}
expect: {decision: allow}
---
id: hard-reset-is-denied
category: git
runner: policy
fixture: {kind: decision, toolName: bash, input: {command: git reset --hard}}
expect: {decision: deny}
