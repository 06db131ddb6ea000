// One JSON request a line on stdin, one reply a line on stdout. Logs go to stderr.
const readline = require("node:readline");

const functions = {
  redact: (text) => text.replace(/tok_\w+/g, "[redacted]"),
};

function answer(request) {
  if (request.kind === "decision") {
    const publishes = request.toolName === "bash" && /\bnpm publish\b/.test(request.input.command);
    return publishes ? { decision: "deny", reason: "releases go through CI" } : { decision: "allow" };
  }
  if (request.kind === "call") {
    try {
      return { returns: functions[request.function](...request.args) ?? null };
    } catch (error) {
      return { raises: error.name, message: error.message };
    }
  }
  return { error: `no answer for ${request.kind}` };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...answer(request) }));
});
