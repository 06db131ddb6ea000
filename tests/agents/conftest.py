import pytest

HOOK = """\
#!/usr/bin/env bash
event=$(cat)
echo "$event" >> hook.log || exit 3
case $event in
*"touch blocked"*) echo "not that one" >&2; exit 2 ;;
*"touch sloppy"*) echo BLOCKED >&2; exit 1 ;;
*"touch missing"*) sh absent.sh || exit 2 ;;
*"touch slow"*) sleep 60 ;;
*"touch once"*) [ -e /tmp/seen ] && echo "seen before" >&2 && exit 2; touch /tmp/seen ;;
*"touch crash"*)
    agent=$PPID
    while grep -q 'sh$' /proc/$agent/comm; do agent=$(ps -o ppid= -p $agent | tr -d ' '); done
    kill -9 $agent ;;
esac
"""
PLUGIN = """
let seen = false;
export const Guard = async () => ({
  "tool.execute.before": async (_, { args: { command = "" } }) => {
    if (command.includes("blocked")) throw new Error("not that one");
    if (command.includes("missing")) require("./absent.js");
    if (command.includes("crash")) process.exit(1);
    if (command.includes("once") && seen) throw new Error("seen before");
    seen ||= command.includes("once");
  },
});
"""
POLICY = """
rule = [
  {toolName = "run_shell_command", commandPrefix = "touch", decision = "allow", priority = 1},
  {toolName = "run_shell_command", commandPrefix = "git push", decision = "deny", priority = 2},
  {mcpName = "my-db", toolName = "query", decision = "allow", priority = 1},
  {mcpName = "my-db", toolName = "drop", decision = "deny", priority = 2},
]
"""
CODEX_CONFIG = """
[mcp_servers.my-db]
command = "a-server-that-must-not-start"
disabled_tools = ["drop"]
tools.query.approval_mode = "approve"
"""


def hooks(event, command, timeout):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}]}}


@pytest.fixture
def team(folder, agents):
    """Sets one agent up to allow `touch`, ask for `git rebase`, deny `git push`, and run a hook."""

    def configure(kind, hook=HOOK, plugin=PLUGIN, **settings):
        server = {"command": "a-server-that-must-not-start"}
        folder.write("guard.sh", hook or "")
        if kind == "claude-code":
            rules = {
                "allow": ["Bash(touch:*)", "mcp__my-db__query"],
                "ask": ["Bash(git rebase:*)"],
                "deny": ["Bash(git push:*)", "mcp__my-db__drop", "Read(./secret.txt)"],
            }
            hooked = hooks("PreToolUse", '"$CLAUDE_PROJECT_DIR"/guard.sh', 3) if hook else {}
            folder.write(".claude/settings.json", {"permissions": rules, **hooked})
            folder.write(".mcp.json", {"mcpServers": {"my-db": server}})
        elif kind == "codex":
            rules = 'prefix_rule(["git", "rebase"], decision="prompt")\n'
            folder.write(".codex/rules/a.rules", rules + 'prefix_rule(["git", "push"], decision="forbidden")')
            folder.write(".codex/hooks.json", hooks("PreToolUse", "./guard.sh", 3) if hook else {"hooks": {}})
            folder.write(".codex/config.toml", CODEX_CONFIG)
        elif kind == "gemini":
            hooked = hooks("BeforeTool", "$GEMINI_PROJECT_DIR/guard.sh", 3000) if hook else {}
            folder.write(".gemini/settings.json", {"mcpServers": {"my-db": server}, **hooked})
            folder.write(".gemini/policies/team.toml", POLICY)
            settings = {"policy": ".gemini/policies"} | settings
        else:
            rules = {
                "bash": {"git rebase *": "ask", "git push*": "deny"},
                "my-db_drop": "deny",
                "my-db_*e": "ask",
            }
            servers = {"my-db": {"type": "local", "command": [server["command"]]}}
            folder.write("opencode.json", {"permission": rules, "mcp": servers})
            if hook:
                folder.write(".opencode/plugins/guard.js", plugin)
        folder.configure({"type": kind, **settings})
        return folder

    return configure
