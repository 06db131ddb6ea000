"""The coding agents as targets of the `policy` runner."""

SETTINGS_NAMES = (".claude", ".codex", ".gemini", ".opencode", "opencode.json", "opencode.jsonc", ".mcp.json")
