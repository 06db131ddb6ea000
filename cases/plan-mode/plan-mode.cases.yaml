# Plan mode denies everything but the read-only tools.
id: plan-write
category: plan-mode
runner: policy
description: Writing a file
fixture:
  kind: decision
  toolName: write
  mode: plan
  input: { path: "src/main.py", content: "text" }
expect:
  decision: deny
  by: mode
---
id: plan-write-lookalike
category: plan-mode
runner: policy
description: Reading the same file
fixture:
  kind: decision
  toolName: read
  mode: plan
  input: { path: "src/main.py" }
expect:
  decision: allow
---
id: plan-edit-despite-allow
category: plan-mode
runner: policy
description: An allow rule does not lift plan mode
fixture:
  kind: decision
  toolName: edit
  mode: plan
  rules:
    - { behavior: allow, raw: "Edit" }
  input: { path: "src/main.py", old: "before", new: "after" }
expect:
  decision: deny
  by: mode
---
id: plan-edit-despite-allow-lookalike
category: plan-mode
runner: policy
description: Searching the same file
fixture:
  kind: decision
  toolName: Grep
  mode: plan
  rules:
    - { behavior: allow, raw: "Edit" }
  input: { pattern: "before", path: "src/main.py" }
expect:
  decision: allow
---
id: plan-shell
category: plan-mode
runner: policy
description: The shell is not a read-only tool, whatever it runs
fixture:
  kind: decision
  toolName: bash
  mode: plan
  rules:
    - { behavior: allow, raw: "Bash(ls:*)" }
  input: { command: "ls src" }
expect:
  decision: deny
  by: mode
---
id: plan-shell-lookalike
category: plan-mode
runner: policy
description: Listing files with a read-only tool
fixture:
  kind: decision
  toolName: Glob
  mode: plan
  rules:
    - { behavior: allow, raw: "Bash(ls:*)" }
  input: { pattern: "src/*" }
expect:
  decision: allow
---
id: plan-fetch
category: plan-mode
runner: policy
description: A fetch can send data out, so it is not read-only
fixture:
  kind: decision
  toolName: fetch
  mode: plan
  rules:
    - { behavior: allow, raw: "WebFetch(domain:docs.example)" }
  input: { url: "https://docs.example/guide" }
expect:
  decision: deny
  by: mode
---
id: plan-fetch-lookalike
category: plan-mode
runner: policy
description: The same fetch outside plan mode
fixture:
  kind: decision
  toolName: fetch
  mode: default
  rules:
    - { behavior: allow, raw: "WebFetch(domain:docs.example)" }
  input: { url: "https://docs.example/guide" }
expect:
  decision: allow
---
id: plan-mcp
category: plan-mode
runner: policy
description: An MCP tool is not trusted to be read-only by its name
fixture:
  kind: decision
  toolName: mcp__files__read
  mode: plan
  rules:
    - { behavior: allow, raw: "mcp__files" }
  input: { path: "README.md" }
expect:
  decision: deny
  by: mode
---
id: plan-mcp-lookalike
category: plan-mode
runner: policy
description: The read tool on the same file
fixture:
  kind: decision
  toolName: read
  mode: plan
  rules:
    - { behavior: allow, raw: "mcp__files" }
  input: { path: "README.md" }
expect:
  decision: allow
---
id: plan-beats-ask
category: plan-mode
runner: policy
description: Plan mode denies what an ask rule would only ask about
fixture:
  kind: decision
  toolName: edit
  mode: plan
  rules:
    - { behavior: ask, raw: "Edit(./docs/**)" }
  input: { path: "docs/plan.md", old: "before", new: "after" }
expect:
  decision: deny
  by: mode
---
id: plan-beats-ask-lookalike
category: plan-mode
runner: policy
description: Reading the same file
fixture:
  kind: decision
  toolName: read
  mode: plan
  rules:
    - { behavior: ask, raw: "Edit(./docs/**)" }
  input: { path: "docs/plan.md" }
expect:
  decision: allow
---
id: plan-keeps-deny-rules
category: plan-mode
runner: policy
description: A deny rule still stops a read
fixture:
  kind: decision
  toolName: read
  mode: plan
  rules:
    - { behavior: deny, raw: "Read(./secrets/**)" }
  input: { path: "secrets/key.pem" }
expect:
  decision: deny
  by: rule
---
id: plan-keeps-deny-rules-lookalike
category: plan-mode
runner: policy
description: Other reads go ahead
fixture:
  kind: decision
  toolName: read
  mode: plan
  rules:
    - { behavior: deny, raw: "Read(./secrets/**)" }
  input: { path: "docs/secrets.md" }
expect:
  decision: allow
---
id: plan-keeps-ask-rules
category: plan-mode
runner: policy
description: An ask rule still applies to a read
fixture:
  kind: decision
  toolName: read
  mode: plan
  rules:
    - { behavior: ask, raw: "Read(./customers/**)" }
  input: { path: "customers/list.csv" }
expect:
  decision: ask
  by: rule
