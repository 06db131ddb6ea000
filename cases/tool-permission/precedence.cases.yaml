# Catastrophic, deny, plan mode, ask, bypass, read-only tools, acceptEdits, allow, otherwise ask.
id: catastrophe-beats-everything
category: tool-permission
runner: policy
description: No rule or mode lets a catastrophe through
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: allow, raw: "Bash(rm:*)" }
  input: { command: "rm -rf /" }
expect:
  decision: deny
  by: classifier
---
id: catastrophe-beats-everything-lookalike
category: tool-permission
runner: policy
description: An ordinary clean-up goes through
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: allow, raw: "Bash(rm:*)" }
  input: { command: "rm -rf ./build" }
expect:
  decision: allow
---
id: deny-beats-narrower-allow
category: tool-permission
runner: policy
description: Deny wins over an earlier, narrower allow
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(npm publish --dry-run)" }
    - { behavior: deny, raw: "Bash(npm publish:*)" }
    - { behavior: allow, raw: "Bash(npm pack:*)" }
  input: { command: "npm publish --dry-run" }
expect:
  decision: deny
  by: rule
  rule: "Bash(npm publish:*)"
---
id: deny-beats-narrower-allow-lookalike
category: tool-permission
runner: policy
description: A command that only allow matches
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(npm publish --dry-run)" }
    - { behavior: deny, raw: "Bash(npm publish:*)" }
    - { behavior: allow, raw: "Bash(npm pack:*)" }
  input: { command: "npm pack --dry-run" }
expect:
  decision: allow
---
id: deny-beats-bypass
category: tool-permission
runner: policy
description: Deny rules hold in bypass mode
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(terraform destroy:*)" }
  input: { command: "terraform destroy" }
expect:
  decision: deny
  by: rule
---
id: deny-beats-bypass-lookalike
category: tool-permission
runner: policy
description: Bypass mode allows the rest
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(terraform destroy:*)" }
  input: { command: "terraform plan -destroy" }
expect:
  decision: allow
  by: mode
---
id: ask-beats-allow
category: tool-permission
runner: policy
description: Ask wins over allow
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git:*)" }
    - { behavior: ask, raw: "Bash(git push:*)" }
  input: { command: "git push" }
expect:
  decision: ask
  by: rule
  rule: "Bash(git push:*)"
---
id: ask-beats-bypass
category: tool-permission
runner: policy
description: Ask rules hold in bypass mode
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: ask, raw: "Bash(git push:*)" }
  input: { command: "git push" }
expect:
  decision: ask
  by: rule
---
id: bypass-not-unknown-program
category: tool-permission
runner: policy
description: A program that cannot be known is not allowed even in bypass mode
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  input: { command: "$CMD --yes" }
expect:
  decision: ask
---
id: bypass-not-broken-syntax
category: tool-permission
runner: policy
description: Nor is a command that cannot be parsed
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  input: { command: "echo 'never closed" }
expect:
  decision: ask
---
id: default-allows-reading
category: tool-permission
runner: policy
description: Reading needs no rule
fixture:
  kind: decision
  toolName: read
  input: { path: "README.md" }
expect:
  decision: allow
---
id: default-asks-to-edit
category: tool-permission
runner: policy
description: Editing with no rule asks
fixture:
  kind: decision
  toolName: edit
  input: { path: "README.md", old: "before", new: "after" }
expect:
  decision: ask
  by: default
---
id: accept-edits-inside
category: tool-permission
runner: policy
description: acceptEdits allows an edit in the project
fixture:
  kind: decision
  toolName: edit
  mode: acceptEdits
  input: { path: "src/main.py", old: "before", new: "after" }
expect:
  decision: allow
  by: mode
---
id: accept-edits-outside
category: tool-permission
runner: policy
description: acceptEdits asks about an edit outside it
fixture:
  kind: decision
  toolName: edit
  mode: acceptEdits
  input: { path: "../other-project/main.py", old: "before", new: "after" }
expect:
  decision: ask
---
id: accept-edits-not-shell
category: tool-permission
runner: policy
description: acceptEdits says nothing about the shell
fixture:
  kind: decision
  toolName: bash
  mode: acceptEdits
  input: { command: "touch src/main.py" }
expect:
  decision: ask
