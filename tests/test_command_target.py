import pytest

import evalkit

WORKER = """
require("node:readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, input } = JSON.parse(line);
  const reply = (fields) => console.log(JSON.stringify({ id, decision: "allow", ...fields }));
  await null;
  eval(input.command);
});
"""


@pytest.fixture
def node(project, need):
    project.write("worker.js", WORKER)
    project.configure({"type": "command", "command": f"{need('node')} worker.js"})
    return project


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        ("console.log('debug'); reply()", "logs belong on stderr): debug"),
        ("reply({id: 99})", "the request's id"),
        ("reply({error: 'no idea'})", "no idea"),
        ("reply({decision: undefined})", "must give"),
        ("process.exit(0)", "exited with status 0"),
        ("throw new Error('boom')", "boom"),
        ("while (true) {}", "no answer within 2 s"),
    ],
)
def test_misbehaviour_costs_only_its_own_case(node, deed, message):
    fine = node.case("reply()")
    node.cases(fine, node.case(deed, timeout=2 if "while" in deed else 30), fine)
    results = evalkit.run().results
    assert [result.verdict for result in results] == ["pass", "error", "pass"]
    assert message in results[1].error


def test_one_process_answers_every_case_whatever_its_text(node):
    text = "reply({reason: String(process.pid)}) /* é \u2028 \\n" + "x" * 300_000 + " */"
    node.cases(node.case(text), node.case(text))
    run = evalkit.run()
    assert run.ok
    assert len({result.observed["reason"] for result in run.results}) == 1


def test_a_worker_that_never_answers_is_not_started_for_every_case(project):
    project.configure({"type": "command", "command": "echo started >> starts; exit 9"})
    project.cases(*[project.case()] * 40)
    assert project.verdicts() == ["error"] * 40
    assert (project.root / "starts").read_text().count("started") == 5
