"""The `hook` target, and how each host reads a hook."""
