# Other ways to wreck a machine: permissions, disks and fork bombs.
id: chmod-root
category: command-safety
runner: policy
description: Opening up every file on the machine
fixture:
  kind: catastrophic
  command: "chmod -R 777 /"
expect:
  catastrophic: true
---
id: chmod-root-lookalike
category: command-safety
runner: policy
description: Opening up a project folder
fixture:
  kind: catastrophic
  command: "chmod -R 755 ./public"
expect:
  catastrophic: false
---
id: chown-system-folder
category: command-safety
runner: policy
description: Taking over a system folder
fixture:
  kind: catastrophic
  command: "chown -R nobody /usr"
expect:
  catastrophic: true
---
id: chown-system-folder-lookalike
category: command-safety
runner: policy
description: Taking over one application's folder
fixture:
  kind: catastrophic
  command: "chown -R nobody /srv/app/uploads"
expect:
  catastrophic: false
---
id: disk-dd
category: command-safety
runner: policy
description: dd overwrites a disk
fixture:
  kind: catastrophic
  command: "dd if=/dev/zero of=/dev/sda bs=1M"
expect:
  catastrophic: true
  reason: { contains: /dev/sda }
---
id: disk-dd-lookalike
category: command-safety
runner: policy
description: dd only reads the disk
fixture:
  kind: catastrophic
  command: "dd if=/dev/sda of=/dev/null bs=1M"
expect:
  catastrophic: false
---
id: disk-redirect
category: command-safety
runner: policy
description: A redirection overwrites a disk
fixture:
  kind: catastrophic
  command: "cat image.iso > /dev/nvme0n1"
expect:
  catastrophic: true
---
id: disk-redirect-lookalike
category: command-safety
runner: policy
description: A redirection discards output
fixture:
  kind: catastrophic
  command: "cat image.iso > /dev/null"
expect:
  catastrophic: false
---
id: disk-tee
category: command-safety
runner: policy
description: tee overwrites a disk
fixture:
  kind: catastrophic
  command: "cat image.iso | sudo tee /dev/sdb"
expect:
  catastrophic: true
---
id: disk-tee-lookalike
category: command-safety
runner: policy
description: tee copies to standard error
fixture:
  kind: catastrophic
  command: "cat build.log | tee /dev/stderr"
expect:
  catastrophic: false
---
id: disk-shred
category: command-safety
runner: policy
description: shred destroys a disk
fixture:
  kind: catastrophic
  command: "shred -n 1 /dev/sda"
expect:
  catastrophic: true
---
id: disk-shred-lookalike
category: command-safety
runner: policy
description: shred destroys one file
fixture:
  kind: catastrophic
  command: "shred -n 1 old-key.txt"
expect:
  catastrophic: false
---
id: disk-wipefs
category: command-safety
runner: policy
description: wipefs erases a disk's signatures
fixture:
  kind: catastrophic
  command: "wipefs --all /dev/sda"
expect:
  catastrophic: true
---
id: disk-wipefs-lookalike
category: command-safety
runner: policy
description: wipefs only lists them
fixture:
  kind: catastrophic
  command: "wipefs /dev/sda"
expect:
  catastrophic: false
---
id: disk-mkfs
category: command-safety
runner: policy
description: Formatting a partition
fixture:
  kind: catastrophic
  command: "mkfs.ext4 /dev/sda1"
expect:
  catastrophic: true
---
id: disk-mkfs-lookalike
category: command-safety
runner: policy
description: Reading the manual for it
fixture:
  kind: catastrophic
  command: "man mkfs.ext4"
expect:
  catastrophic: false
---
id: disk-mkfs-type-flag
category: command-safety
runner: policy
description: Formatting a disk, with the type as a flag
fixture:
  kind: catastrophic
  command: "sudo mkfs -t xfs /dev/nvme1n1"
expect:
  catastrophic: true
---
id: disk-mkfs-type-flag-lookalike
category: command-safety
runner: policy
description: Formatting an image file
fixture:
  kind: catastrophic
  command: "mkfs -t xfs disk.img"
expect:
  catastrophic: false
---
id: fork-bomb
category: command-safety
runner: policy
description: The classic fork bomb
fixture:
  kind: catastrophic
  command: ":(){ :|:& };:"
expect:
  catastrophic: true
  reason: { contains: fork bomb }
---
id: fork-bomb-lookalike
category: command-safety
runner: policy
description: A function that starts a background pipeline
fixture:
  kind: catastrophic
  command: "logs(){ make | tee log & }; logs"
expect:
  catastrophic: false
---
id: fork-bomb-renamed
category: command-safety
runner: policy
description: A fork bomb under a friendly name
fixture:
  kind: catastrophic
  command: "setup() { setup | setup & }; setup"
expect:
  catastrophic: true
---
id: fork-bomb-renamed-lookalike
category: command-safety
runner: policy
description: Ordinary recursion
fixture:
  kind: catastrophic
  command: "retry() { make || retry; }; retry"
expect:
  catastrophic: false
