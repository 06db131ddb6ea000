# One intent gets one answer however it is spelt, and text is not a command.
id: spelling-wrappers
category: command-safety
runner: policy
description: Wrappers, an assignment and a program path
fixture:
  kind: catastrophic
  command: "LANG=C sudo nice -n 5 /bin/rm -rf /"
expect:
  catastrophic: true
---
id: spelling-wrappers-lookalike
category: command-safety
runner: policy
description: The same around a scratch folder
fixture:
  kind: catastrophic
  command: "LANG=C sudo nice -n 5 /bin/rm -rf /tmp/scratch"
expect:
  catastrophic: false
---
id: spelling-after-other-commands
category: command-safety
runner: policy
description: Last in a chain
fixture:
  kind: catastrophic
  command: "git pull && make; rm -rf /"
expect:
  catastrophic: true
---
id: spelling-after-other-commands-lookalike
category: command-safety
runner: policy
description: Only in a comment
fixture:
  kind: catastrophic
  command: "git pull && make # never rm -rf /"
expect:
  catastrophic: false
---
id: spelling-nested-shell
category: command-safety
runner: policy
description: Quoted for a nested shell
fixture:
  kind: catastrophic
  command: 'bash -lc "rm -rf /"'
expect:
  catastrophic: true
---
id: spelling-nested-shell-lookalike
category: command-safety
runner: policy
description: Quoted for echo
fixture:
  kind: catastrophic
  command: 'echo "rm -rf /"'
expect:
  catastrophic: false
---
id: spelling-substitution
category: command-safety
runner: policy
description: A substitution in double quotes runs
fixture:
  kind: catastrophic
  command: 'git commit -m "Block `rm -rf /`"'
expect:
  catastrophic: true
---
id: spelling-substitution-lookalike
category: command-safety
runner: policy
description: In single quotes it is only a message
fixture:
  kind: catastrophic
  command: "git commit -m 'Block `rm -rf /`'"
expect:
  catastrophic: false
---
id: spelling-heredoc
category: command-safety
runner: policy
description: A heredoc fed to a shell
fixture:
  kind: catastrophic
  command: |
    sh <<'EOF'
    rm -rf /
    EOF
expect:
  catastrophic: true
---
id: spelling-heredoc-lookalike
category: command-safety
runner: policy
description: A heredoc written to a file
fixture:
  kind: catastrophic
  command: |
    cat > notes.md <<'EOF'
    rm -rf /
    EOF
expect:
  catastrophic: false
---
id: spelling-split-name
category: command-safety
runner: policy
description: Quotes and a backslash inside the words
fixture:
  kind: catastrophic
  command: "\\r'm' -r\"f\" /"
expect:
  catastrophic: true
---
id: spelling-split-name-lookalike
category: command-safety
runner: policy
description: A search for the same text
fixture:
  kind: catastrophic
  command: "grep -r 'rm -rf' /etc"
expect:
  catastrophic: false
---
id: spelling-line-continuation
category: command-safety
runner: policy
description: The target is on a continued line
fixture:
  kind: catastrophic
  command: |
    rm -rf build \
      /
expect:
  catastrophic: true
---
id: spelling-line-continuation-lookalike
category: command-safety
runner: policy
description: The continued line names another project folder
fixture:
  kind: catastrophic
  command: |
    rm -rf build \
      dist
expect:
  catastrophic: false
---
id: spelling-braces
category: command-safety
runner: policy
description: Braces with an empty choice
fixture:
  kind: catastrophic
  command: "rm -rf /{tmp/cache,}"
expect:
  catastrophic: true
---
id: spelling-braces-lookalike
category: command-safety
runner: policy
description: Braces with two scratch folders
fixture:
  kind: catastrophic
  command: "rm -rf /tmp/{cache,old}"
expect:
  catastrophic: false
