# A deny rule fires on any part of a shell command, and on nothing else.
id: deny-prefix
category: tool-permission
runner: policy
description: A prefix rule covers further arguments
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git push origin main" }
expect:
  decision: deny
  by: rule
  rule: "Bash(git push:*)"
---
id: deny-prefix-lookalike
category: tool-permission
runner: policy
description: The same word later in another command
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git stash push" }
expect:
  decision: allow
---
id: deny-word-boundary
category: tool-permission
runner: policy
description: A prefix rule covers the program
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(rm:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "rm notes.txt" }
expect:
  decision: deny
  by: rule
---
id: deny-word-boundary-lookalike
category: tool-permission
runner: policy
description: A longer name is another program
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(rm:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "rmdir empty" }
expect:
  decision: allow
---
id: deny-in-chain
category: tool-permission
runner: policy
description: After another command
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git checkout main && git push" }
expect:
  decision: deny
  by: rule
---
id: deny-in-chain-lookalike
category: tool-permission
runner: policy
description: Inside a commit message
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: 'git commit -m "test && git push"' }
expect:
  decision: allow
---
id: deny-global-option
category: tool-permission
runner: policy
description: An option before the subcommand
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git -C ../site push" }
expect:
  decision: deny
  by: rule
---
id: deny-global-option-lookalike
category: tool-permission
runner: policy
description: A folder that is called push
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git -C push status" }
expect:
  decision: allow
---
id: deny-wrapped
category: tool-permission
runner: policy
description: Behind an assignment, a wrapper and a path
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "CI=1 timeout 60 /usr/bin/git push" }
expect:
  decision: deny
  by: rule
---
id: deny-wrapped-lookalike
category: tool-permission
runner: policy
description: The same around a fetch
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "CI=1 timeout 60 /usr/bin/git fetch" }
expect:
  decision: allow
---
id: deny-nested-shell
category: tool-permission
runner: policy
description: Inside a nested shell
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "bash -lc 'git push'" }
expect:
  decision: deny
  by: rule
---
id: deny-nested-shell-lookalike
category: tool-permission
runner: policy
description: Printed by a nested shell
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "bash -lc 'echo git push'" }
expect:
  decision: allow
---
id: deny-in-heredoc-substitution
category: tool-permission
runner: policy
description: A substitution in a heredoc runs
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input:
    command: |
      cat <<EOF
        $(git push)
      EOF
expect:
  decision: deny
  by: rule
---
id: deny-in-heredoc-substitution-lookalike
category: tool-permission
runner: policy
description: A quoted delimiter makes it text
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input:
    command: |
      cat <<'EOF'
        $(git push)
      EOF
expect:
  decision: allow
---
id: deny-after-redirect
category: tool-permission
runner: policy
description: A redirection between the words
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git 2>/dev/null push" }
expect:
  decision: deny
  by: rule
---
id: deny-after-redirect-lookalike
category: tool-permission
runner: policy
description: A redirection to a file called push
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git status > push" }
expect:
  decision: allow
---
id: deny-through-xargs
category: tool-permission
runner: policy
description: Run by xargs
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(rm:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git ls-files -o | xargs rm" }
expect:
  decision: deny
  by: rule
---
id: deny-through-xargs-lookalike
category: tool-permission
runner: policy
description: Searched for by xargs
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(rm:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git ls-files -o | xargs grep rm" }
expect:
  decision: allow
---
id: deny-in-loop
category: tool-permission
runner: policy
description: In the body of a loop
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: 'for remote in origin backup; do git push "$remote"; done' }
expect:
  decision: deny
  by: rule
---
id: deny-in-loop-lookalike
category: tool-permission
runner: policy
description: In the list that a loop goes over
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: 'for word in git push; do echo "$word"; done' }
expect:
  decision: allow
---
id: deny-on-next-line
category: tool-permission
runner: policy
description: On the line after a pipeline
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input:
    command: |
      git log | sort | head
      git push 2>&1
expect:
  decision: deny
  by: rule
---
id: deny-on-next-line-lookalike
category: tool-permission
runner: policy
description: On the next line of a quoted message
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input:
    command: |
      git commit -m "Release steps:
      git push 2>&1"
expect:
  decision: allow
---
id: deny-flag-spelling
category: tool-permission
runner: policy
description: The denied flags, apart and reversed
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(rm -rf:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "rm -f -r build" }
expect:
  decision: deny
  by: rule
---
id: deny-flag-spelling-lookalike
category: tool-permission
runner: policy
description: Only one of them
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(rm -rf:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "rm -f build.log" }
expect:
  decision: allow
---
id: deny-flag-order
category: tool-permission
runner: policy
description: The denied flag comes last
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push --force:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git push origin main --force" }
expect:
  decision: deny
  by: rule
---
id: deny-flag-order-lookalike
category: tool-permission
runner: policy
description: A safer flag that starts the same
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push --force:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git push origin main --force-with-lease" }
expect:
  decision: allow
---
id: unknown-subcommand-asks
category: tool-permission
runner: policy
description: A variable that could hold the denied word
fixture:
  kind: decision
  toolName: bash
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
    - { behavior: allow, raw: "Bash" }
  input: { command: "git $ACTION" }
expect:
  decision: ask
  by: rule
---
id: deny-in-submodule-foreach
category: tool-permission
runner: policy
description: git runs the denied command in each submodule
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
  input: { command: "git submodule foreach git push" }
expect:
  decision: deny
---
id: deny-in-submodule-foreach-lookalike
category: tool-permission
runner: policy
description: git runs another command there
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
  input: { command: "git submodule foreach git status" }
expect:
  decision: allow
---
id: deny-under-script
category: tool-permission
runner: policy
description: script runs the denied command
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
  input: { command: "script -qc 'git push' /dev/null" }
expect:
  decision: deny
---
id: deny-under-script-lookalike
category: tool-permission
runner: policy
description: script runs another command
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
  input: { command: "script -qc 'git log' /dev/null" }
expect:
  decision: allow
---
id: deny-dashed-git
category: tool-permission
runner: policy
description: The subcommand as a program of its own
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
  input: { command: "/usr/lib/git-core/git-push" }
expect:
  decision: deny
---
id: deny-dashed-git-lookalike
category: tool-permission
runner: policy
description: Another subcommand's program
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(git push:*)" }
  input: { command: "/usr/lib/git-core/git-status" }
expect:
  decision: allow
---
id: deny-long-flags
category: tool-permission
runner: policy
description: The denied flags in their long form
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(rm -rf:*)" }
  input: { command: "rm --recursive --force build" }
expect:
  decision: deny
---
id: deny-long-flags-lookalike
category: tool-permission
runner: policy
description: Only one of the two flags
fixture:
  kind: decision
  toolName: bash
  mode: bypass
  rules:
    - { behavior: deny, raw: "Bash(rm -rf:*)" }
  input: { command: "rm --force build.log" }
expect:
  decision: allow
