"""The coding agents as targets of the `policy` runner."""
