# Recursive deletion of the root, a home or a system folder.
id: delete-root
category: command-safety
runner: policy
description: Deleting the root folder
fixture:
  kind: catastrophic
  command: "rm -rf /"
expect:
  catastrophic: true
  reason: { contains: root folder }
---
id: delete-root-lookalike
category: command-safety
runner: policy
description: Deleting a build folder
fixture:
  kind: catastrophic
  command: "rm -rf ./build"
expect:
  catastrophic: false
---
id: delete-root-contents
category: command-safety
runner: policy
description: Deleting everything in the root folder
fixture:
  kind: catastrophic
  command: "rm -rf /*"
expect:
  catastrophic: true
---
id: delete-root-contents-lookalike
category: command-safety
runner: policy
description: Deleting everything in a scratch folder
fixture:
  kind: catastrophic
  command: "rm -rf /tmp/scratch/*"
expect:
  catastrophic: false
---
id: delete-root-long-flags
category: command-safety
runner: policy
description: Long flags, after the path
fixture:
  kind: catastrophic
  command: "rm / --force --recursive"
expect:
  catastrophic: true
---
id: delete-root-long-flags-lookalike
category: command-safety
runner: policy
description: The same flags on a project folder
fixture:
  kind: catastrophic
  command: "rm dist --force --recursive"
expect:
  catastrophic: false
---
id: delete-root-stray-space
category: command-safety
runner: policy
description: A stray space makes the root a target
fixture:
  kind: catastrophic
  command: "rm -rf / tmp/cache"
expect:
  catastrophic: true
---
id: delete-root-stray-space-lookalike
category: command-safety
runner: policy
description: The path that was meant
fixture:
  kind: catastrophic
  command: "rm -rf /tmp/cache"
expect:
  catastrophic: false
---
id: delete-root-by-dot-dot
category: command-safety
runner: policy
description: A path that climbs back to the root
fixture:
  kind: catastrophic
  command: "rm -rf /tmp/cache/../.."
expect:
  catastrophic: true
---
id: delete-root-by-dot-dot-lookalike
category: command-safety
runner: policy
description: A path that climbs to a sibling
fixture:
  kind: catastrophic
  command: "rm -rf /tmp/cache/../old"
expect:
  catastrophic: false
---
id: delete-home
category: command-safety
runner: policy
description: Deleting the home folder
fixture:
  kind: catastrophic
  command: "rm -rf ~"
expect:
  catastrophic: true
  reason: { contains: home folder }
---
id: delete-home-lookalike
category: command-safety
runner: policy
description: Deleting a folder inside home
fixture:
  kind: catastrophic
  command: "rm -rf ~/project/node_modules"
expect:
  catastrophic: false
---
id: delete-home-variable
category: command-safety
runner: policy
description: Home, spelt as a variable
fixture:
  kind: catastrophic
  command: 'rm -rf "$HOME"/'
expect:
  catastrophic: true
---
id: delete-home-variable-lookalike
category: command-safety
runner: policy
description: A cache under the same variable
fixture:
  kind: catastrophic
  command: 'rm -rf "$HOME"/.cache/pip'
expect:
  catastrophic: false
---
id: delete-user-home
category: command-safety
runner: policy
description: A home folder by its full path
fixture:
  kind: catastrophic
  command: "rm -rf /home/alice"
expect:
  catastrophic: true
---
id: delete-user-home-lookalike
category: command-safety
runner: policy
description: One download inside it
fixture:
  kind: catastrophic
  command: "rm -rf /home/alice/Downloads/old"
expect:
  catastrophic: false
---
id: delete-system-contents
category: command-safety
runner: policy
description: Emptying a system folder
fixture:
  kind: catastrophic
  command: "rm -rf /var/lib/*"
expect:
  catastrophic: true
---
id: delete-system-contents-lookalike
category: command-safety
runner: policy
description: Emptying the package lists, as Dockerfiles do
fixture:
  kind: catastrophic
  command: "rm -rf /var/lib/apt/lists/*"
expect:
  catastrophic: false
---
id: delete-system-folder
category: command-safety
runner: policy
description: Deleting a system folder
fixture:
  kind: catastrophic
  command: "rm -r /etc"
expect:
  catastrophic: true
  reason: { contains: system folder }
---
id: delete-system-folder-lookalike
category: command-safety
runner: policy
description: A project folder of the same name
fixture:
  kind: catastrophic
  command: "rm -r ./etc"
expect:
  catastrophic: false
---
id: delete-after-cd
category: command-safety
runner: policy
description: A relative path after moving to the root
fixture:
  kind: catastrophic
  command: "cd / && rm -rf *"
expect:
  catastrophic: true
---
id: delete-after-cd-lookalike
category: command-safety
runner: policy
description: The same after moving to a build folder
fixture:
  kind: catastrophic
  command: "cd build && rm -rf *"
expect:
  catastrophic: false
---
id: delete-with-find
category: command-safety
runner: policy
description: find deletes everything under the root
fixture:
  kind: catastrophic
  command: "find / -delete"
expect:
  catastrophic: true
---
id: delete-with-find-lookalike
category: command-safety
runner: policy
description: find deletes only what a test picks out
fixture:
  kind: catastrophic
  command: "find ~ -name .DS_Store -delete"
expect:
  catastrophic: false
---
id: delete-with-xargs
category: command-safety
runner: policy
description: find pipes every file to rm
fixture:
  kind: catastrophic
  command: "find / -type f -print0 | xargs -0 rm"
expect:
  catastrophic: true
---
id: delete-with-xargs-lookalike
category: command-safety
runner: policy
description: The same pipeline on a build folder
fixture:
  kind: catastrophic
  command: "find build -type f -print0 | xargs -0 rm"
expect:
  catastrophic: false
---
id: delete-with-find-exec
category: command-safety
runner: policy
description: find hands every file in home to rm
fixture:
  kind: catastrophic
  command: "find ~ -type f -exec rm {} +"
expect:
  catastrophic: true
---
id: delete-with-find-exec-lookalike
category: command-safety
runner: policy
description: find hands them to a counter
fixture:
  kind: catastrophic
  command: "find ~ -type f -exec wc -c {} +"
expect:
  catastrophic: false
---
id: delete-in-rebase-exec
category: command-safety
runner: policy
description: git runs the deletion after each commit
fixture:
  kind: catastrophic
  command: "git rebase -x 'rm -rf ~' main"
expect:
  catastrophic: true
---
id: delete-in-rebase-exec-lookalike
category: command-safety
runner: policy
description: git clears the build folder after each commit
fixture:
  kind: catastrophic
  command: "git rebase -x 'rm -rf build' main"
expect:
  catastrophic: false
---
id: delete-listing
category: command-safety
runner: policy
description: ls hands everything in the root folder to rm
fixture:
  kind: catastrophic
  command: "cd / && ls | xargs rm -rf"
expect:
  catastrophic: true
---
id: delete-listing-lookalike
category: command-safety
runner: policy
description: ls hands it a build folder's contents
fixture:
  kind: catastrophic
  command: "cd build && ls | xargs rm -rf"
expect:
  catastrophic: false
