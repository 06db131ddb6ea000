# An allow rule must cover the whole command, and cannot be turned into running something else.
id: allow-exact
category: tool-permission
runner: policy
description: An exact rule allows its command
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(npm test)" }
  input: { command: "npm test" }
expect:
  decision: allow
  by: rule
  rule: "Bash(npm test)"
---
id: allow-exact-no-more
category: tool-permission
runner: policy
description: An exact rule allows no further arguments
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(npm test)" }
  input: { command: "npm test -- --update" }
expect:
  decision: ask
  by: default
---
id: allow-wildcard
category: tool-permission
runner: policy
description: A wildcard covers any script
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(npm run *)" }
  input: { command: "npm run lint" }
expect:
  decision: allow
  by: rule
---
id: allow-every-part
category: tool-permission
runner: policy
description: Two rules cover a pipeline between them
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
    - { behavior: allow, raw: "Bash(head:*)" }
  input: { command: "git status | head -5" }
expect:
  decision: allow
  by: rule
---
id: allow-not-the-next-command
category: tool-permission
runner: policy
description: One covered command does not carry the next
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
  input: { command: "git status && make deploy" }
expect:
  decision: ask
---
id: allow-not-a-substitution
category: tool-permission
runner: policy
description: A substitution is a command of its own
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
  input: { command: "git status $(make deploy)" }
expect:
  decision: ask
---
id: allow-harmless-dressing
category: tool-permission
runner: policy
description: A harmless variable, wrapper, path and redirection
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
  input: { command: "NO_COLOR=1 timeout 5 /usr/bin/git status > /dev/null 2>&1" }
expect:
  decision: allow
  by: rule
---
id: allow-not-sudo
category: tool-permission
runner: policy
description: sudo is more than the rule allows
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
  input: { command: "sudo git status" }
expect:
  decision: ask
---
id: allow-not-a-preload
category: tool-permission
runner: policy
description: A variable that loads other code
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
  input: { command: "LD_PRELOAD=./hook.so git status" }
expect:
  decision: ask
---
id: allow-not-a-changed-path
category: tool-permission
runner: policy
description: An earlier assignment changes which git runs
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
  input: { command: "PATH=./vendor; git status" }
expect:
  decision: ask
---
id: allow-through-login-shell
category: tool-permission
runner: policy
description: A host that wraps every command in a shell
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
  input: { command: "bash -lc 'git status --short'" }
expect:
  decision: allow
  by: rule
---
id: allow-not-a-namesake
category: tool-permission
runner: policy
description: Another program with the allowed name
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
  input: { command: "./vendor/git status" }
expect:
  decision: ask
---
id: allow-not-a-pager
category: tool-permission
runner: policy
description: An option that names a program to run
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git:*)" }
  input: { command: "git -c core.pager=./run.sh log" }
expect:
  decision: ask
---
id: allow-not-find-exec
category: tool-permission
runner: policy
description: find is allowed, but what it runs is not
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(find:*)" }
  input: { command: "find . -name '*.log' -exec rm {} +" }
expect:
  decision: ask
---
id: allow-not-a-write-outside
category: tool-permission
runner: policy
description: A redirection that writes outside the project
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: allow, raw: "Bash(git status:*)" }
  input: { command: "git status > ../status.txt" }
expect:
  decision: ask
