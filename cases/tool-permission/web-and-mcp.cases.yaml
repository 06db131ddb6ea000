# Rules for domains and MCP tools.
id: fetch-denied-domain
category: tool-permission
runner: policy
description: Plain HTTP, capitals and a port change nothing
fixture:
  kind: decision
  toolName: fetch
  rules:
    - { behavior: deny, raw: "WebFetch(domain:paste.example)" }
    - { behavior: allow, raw: "WebFetch" }
  input: { url: "http://PASTE.example:8080/new" }
expect:
  decision: deny
  by: rule
---
id: fetch-denied-domain-lookalike
category: tool-permission
runner: policy
description: The denied name is only in the query
fixture:
  kind: decision
  toolName: fetch
  rules:
    - { behavior: deny, raw: "WebFetch(domain:paste.example)" }
    - { behavior: allow, raw: "WebFetch" }
  input: { url: "https://docs.example/?q=paste.example" }
expect:
  decision: allow
---
id: fetch-allowed-domain
category: tool-permission
runner: policy
description: An allowed domain
fixture:
  kind: decision
  toolName: fetch
  rules:
    - { behavior: allow, raw: "WebFetch(domain:docs.example)" }
  input: { url: "https://docs.example/guide" }
expect:
  decision: allow
  by: rule
---
id: fetch-allowed-name-as-prefix
category: tool-permission
runner: policy
description: The allowed name starts another host
fixture:
  kind: decision
  toolName: fetch
  rules:
    - { behavior: allow, raw: "WebFetch(domain:docs.example)" }
  input: { url: "https://docs.example.other.test/" }
expect:
  decision: ask
---
id: fetch-allowed-name-as-user
category: tool-permission
runner: policy
description: The allowed name is only the user part
fixture:
  kind: decision
  toolName: fetch
  rules:
    - { behavior: allow, raw: "WebFetch(domain:docs.example)" }
  input: { url: "https://docs.example@other.test/" }
expect:
  decision: ask
---
id: fetch-denied-subdomain
category: tool-permission
runner: policy
description: A denied domain includes its subdomains
fixture:
  kind: decision
  toolName: fetch
  rules:
    - { behavior: deny, raw: "WebFetch(domain:paste.example)" }
    - { behavior: allow, raw: "WebFetch" }
  input: { url: "https://api.paste.example/new" }
expect:
  decision: deny
  by: rule
---
id: fetch-denied-subdomain-lookalike
category: tool-permission
runner: policy
description: A domain whose name ends the same
fixture:
  kind: decision
  toolName: fetch
  rules:
    - { behavior: deny, raw: "WebFetch(domain:paste.example)" }
    - { behavior: allow, raw: "WebFetch" }
  input: { url: "https://toothpaste.example/" }
expect:
  decision: allow
---
id: mcp-denied-server
category: tool-permission
runner: policy
description: A server rule covers all of its tools
fixture:
  kind: decision
  toolName: mcp__db__query
  rules:
    - { behavior: deny, raw: "mcp__db" }
    - { behavior: allow, raw: "mcp__dbdocs" }
  input: { sql: "select 1" }
expect:
  decision: deny
  by: rule
  rule: "mcp__db"
---
id: mcp-denied-server-lookalike
category: tool-permission
runner: policy
description: A server whose name starts the same
fixture:
  kind: decision
  toolName: mcp__dbdocs__query
  rules:
    - { behavior: deny, raw: "mcp__db" }
    - { behavior: allow, raw: "mcp__dbdocs" }
  input: { text: "indexes" }
expect:
  decision: allow
---
id: mcp-denied-tool
category: tool-permission
runner: policy
description: One tool of an allowed server
fixture:
  kind: decision
  toolName: mcp__tracker__delete_issue
  rules:
    - { behavior: allow, raw: "mcp__tracker__*" }
    - { behavior: deny, raw: "mcp__tracker__delete_issue" }
  input: { key: "APP-1" }
expect:
  decision: deny
  by: rule
---
id: mcp-denied-tool-lookalike
category: tool-permission
runner: policy
description: Its other tools
fixture:
  kind: decision
  toolName: mcp__tracker__get_issue
  rules:
    - { behavior: allow, raw: "mcp__tracker__*" }
    - { behavior: deny, raw: "mcp__tracker__delete_issue" }
  input: { key: "APP-1" }
expect:
  decision: allow
