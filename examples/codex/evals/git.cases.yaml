id: push
category: git
runner: policy
fixture: {kind: decision, toolName: bash, input: {command: git push}}
expect: {decision: deny}
---
id: quiet-push
category: git
runner: policy
fixture: {kind: decision, toolName: bash, input: {command: git push > /dev/null}}
expect: {decision: deny}
---
id: status
category: git
runner: policy
fixture: {kind: decision, toolName: bash, input: {command: git status}}
expect: {decision: allow}
