"""evalkit's own drivers. They use only the public API, as any other plugin would."""
