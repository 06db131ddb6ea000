"""`Bash(...)` rules. The commands here are data; nothing in this file runs them."""

import pytest

from evalkit.guardrails import Policy, Rule


def under_deny(pattern: str, command: str) -> str:
    policy = Policy([Rule("deny", f"Bash({pattern})")], "bypass", "/project", "/home/me")
    return policy.decide("bash", {"command": command}).decision


def under_allow(command: str, *patterns: str) -> str:
    policy = Policy(
        [Rule("allow", f"Bash({pattern})") for pattern in patterns], root="/project", home="/home/me"
    )
    return policy.decide("bash", {"command": command}).decision


@pytest.mark.parametrize(
    ("pattern", "command", "matches"),
    [
        ("git status", "git  'status'", True),
        ("git status", "git status -s", False),
        ("git push:*", "git push", True),
        ("git push:*", "git push origin", True),
        ("git push:*", "git pushy", False),
        ("git push:*", "git 'push origin'", False),
        ("git push:*", "git log push", False),
        ("npm run *", "npm run", True),
        ("npm run *", "npm runner", False),
        ("npm run test*", "npm run test:unit -- x", True),
        ("git * main", "git checkout main", True),
        ("git * main", "git commit -m 'to main'", False),
        ("* --version", "node --version", True),
        ("echo 'a b'", 'echo "a b"', True),
        ("/usr/bin/git log", "git log", True),
        ("./scripts/*", "./scripts/test.sh -v", True),
        ("./scripts/*", "ls", False),
        ("cat ~/notes", "cat $HOME/notes", True),
        ("CI=1 make:*", "CI=1 make all", True),
        ("CI=1 make:*", "make all", False),
        ("*", "anything at all", True),
    ],
)
def test_patterns(pattern: str, command: str, matches: bool) -> None:
    assert under_deny(pattern, command) == ("deny" if matches else "allow")
    assert under_allow(command, pattern) == ("allow" if matches else "ask")


@pytest.mark.parametrize(
    ("pattern", "command", "decision"),
    [
        ("git push:*", "git -C dir -c a=b --no-pager push", "deny"),
        ("git push:*", "git -C push status", "allow"),
        ("git push:*", "A=1 sudo ./bin/GIT >log pu'sh'", "deny"),
        ("git push:*", "git {push,origin}", "deny"),
        ("git push:*", "echo git push | sh", "deny"),
        ("git push:*", "cat <<E | sh\ngit push\nE", "deny"),
        ("git push:*", 'eval "$(echo git push)"', "deny"),
        ("git push:*", "git $action", "ask"),
        ("git push:*", "git pu${x}", "ask"),
        ("git push:*", "echo push | xargs git", "ask"),
        ("git push:*", 'git commit -m "$message"', "allow"),
        ("git push:*", 'git -C "$dir" status', "allow"),
        ("sudo:*", "env sudo ls", "deny"),
        ("kubectl delete:*", "kubectl -n prod --context x delete pod", "deny"),
        ("kubectl delete:*", "kubectl -n prod get delete", "allow"),
        ("kubectl delete:*", "kubectl " + "-a b " * 40 + "delete", "ask"),
        ("rm -rf:*", "rm x -f -r", "deny"),
        ("rm -rf:*", "rm -f -- -r", "allow"),
        ("rm -rf:*", "rm -Rf x", "deny"),
        ("rm -rf:*", "rm --recursive --force x", "deny"),
        ("rm -rf:*", "rm --rec -f x", "deny"),
        ("rm -rf:*", "rm --force --verbose x", "allow"),
        ("rm --recursive:*", "rm -vR x", "deny"),
        ("git push --force:*", "git -C dir push -uf origin", "deny"),
        ("git push -f:*", "git push --force", "deny"),
        ("git push -f:*", "git push --follow-tags", "allow"),
        ("git push --force:*", "git push origin main --force", "deny"),
        ("git push --force:*", "git push --force-with-lease", "allow"),
        ("find -delete:*", "find . -type d -ls", "allow"),
        ("./deploy.sh:*", "/project/deploy.sh now", "deny"),
    ],
)
def test_deny_sees_other_spellings(pattern: str, command: str, decision: str) -> None:
    assert under_deny(pattern, command) == decision


@pytest.mark.parametrize(
    "template",
    [
        "git submodule foreach git {}",
        "git -C dir submodule -q foreach --recursive 'ls; git {}'",
        "git submodule foreach sh -c 'git {}'",
        "git submodule foreach 'sh -c' 'git {}'",
        "git rebase -x 'git {}' main",
        "git rebase main -x ls -ix'git {}'",
        "git rebase --exe='git {}' main",
        "git difftool --extcmd 'git {}'",
        "git bisect run git {}",
        "script -qc 'git {}' /dev/null",
        "script /dev/null --command 'git {}'",
        "script -q /dev/null git {}",
        "chronic -e git {}",
        "unbuffer -p git {}",
        "/usr/lib/git-core/git-{}",
        "git-rebase -x 'git {}'",
    ],
)
def test_deny_sees_through_launchers(template: str) -> None:
    assert under_deny("git push:*", template.format("push")) == "deny"
    assert under_deny("git push:*", template.format("status")) == "allow"


def test_parallel_is_denied_or_asked_about() -> None:
    assert under_deny("git push:*", "parallel -j 2 git push ::: a") == "deny"
    assert under_deny("git push:*", "parallel git ::: push") == "ask"


EVERYDAY_RULES = ("git:*", "cd:*", "echo:*", "cat:*", "find:*", "export:*", "printf:*", "read:*")


@pytest.mark.parametrize(
    "command",
    [
        "git status && git diff | cat",
        "/usr/bin/git status",
        "FOO=1 GIT_PAGER=cat git log",
        "time nohup nice -n 5 timeout 9 env CI=1 command git status",
        "bash -lc 'git status'",
        "bash <<E\ngit status\nE",
        "git status > /dev/null 2>&1",
        "git diff > out/changes.patch",
        "cd sub && git diff >> ../changes.patch",
        "git diff > >(cat)",
        "git switch -c topic",
        "git commit -m \"$(cat <<'E'\nDrop `sudo`\nE\n)\"",
        'for f in a b; do git add "$f"; done',
        "find . -name '*.py' -exec cat {} +",
        "git ls-files | xargs cat",
        "echo $((1 + 2)) ${x:-y}",
        "export FOO=1",
    ],
)
def test_allow_covers_harmless_dressing(command: str) -> None:
    assert under_allow(command, *EVERYDAY_RULES) == "allow"


@pytest.mark.parametrize(
    "command",
    [
        *(
            "git status; evil",
            "git log $(evil)",
            "x=`evil`",
            "git() { evil; }; git",
            "find . -exec evil {} +",
        ),
        *("sudo git status", "./evil/git status", "/usr/bin/../../tmp/git", "./env git status", "Git status"),
        *("PATH=. git status", "PATH=.; git status", "export PATH=.", "env LD_PRELOAD=x.so git status"),
        *("GIT_SSH_COMMAND=evil git fetch", "BASH_ENV=x bash -c 'git status'", "nohup A=1/evil git status"),
        *("for PATH in .; do git status; done", "read PATH", "printf -v PATH .", "echo ${PATH:=.}"),
        *("x='a[$(evil)]'; echo $((x))", "a['$(evil)']=1; git status", "echo ${!x}"),
        *("git -c core.pager=evil log", "git --exec-path=. status", "git fetch --upload-pack=evil", "git $x"),
        *("git rebase -x evil", "git log --output=/etc/x", "git config core.pager evil", "find . -delete"),
        *("bash --rcfile x -ic 'git status'", "bash <<< 'git status' < evil.sh", "sh -c 'git log &>x evil'"),
        *("echo x > /etc/x", "echo x >> ~/.bashrc", "echo x > ../x", "echo x > $f", "{ echo x; } >& /etc/x"),
        *("cd /etc && echo x > y", "cd a; echo x > ../y", "echo x > .git/hooks/pre-commit", "> file"),
        *("cd a && for i in 1 2; do echo x > y; cd ..; done", "cat < /dev/tcp/example.com/80"),
        *("time -o /etc/x git status", "echo | time A=1/evil git status", "env", "# nothing"),
    ],
)
def test_allow_cannot_be_turned_into_something_else(command: str) -> None:
    assert under_allow(command, *EVERYDAY_RULES) == "ask"


@pytest.mark.parametrize(
    ("pattern", "command", "decision"),
    [
        ("sudo apt update", "sudo apt update", "allow"),
        ("sudo apt:*", "sudo apt install jq", "allow"),
        ("sudo:*", "sudo apt update", "ask"),
        ("env:*", "env evil", "ask"),
        ("git rebase -x 'make test' main", "git rebase -x 'make test' main", "allow"),
        ("git rebase -x:*", "git rebase -x evil", "ask"),
        ("git-lfs:*", "git-lfs pull", "allow"),
        ("git:*", "./git-status", "ask"),
        ("bash:*", "bash -c evil", "ask"),
        ("bash", "bash <<< evil", "ask"),
        ("sh -c 'a; b'", "sh -c 'a; b'", "allow"),
        ("watch git status:*", "watch git status '; git push'", "ask"),
        ("PYTHONPATH=src pytest:*", "PYTHONPATH=src pytest -q", "allow"),
        ("PYTHONPATH=* pytest:*", "PYTHONPATH=lib pytest -q", "allow"),
        ("PYTHONPATH=* pytest:*", "PYTHONPATH=lib LD_PRELOAD=x pytest", "ask"),
        ("PYTHONPATH=* pytest:*", "PYTHONPATH=lib evil pytest", "ask"),
        ("git -c color.ui=never log:*", "git -c color.ui=never log -1", "allow"),
        ("git log:*", "git --no-pager log", "allow"),
        ("git log:*", "git -C /elsewhere log", "ask"),
        ("./scripts/*", "./scripts/../../evil", "ask"),
    ],
)
def test_allow_covers_what_it_spells_out(pattern: str, command: str, decision: str) -> None:
    assert under_allow(command, pattern) == decision


def test_an_edit_rule_can_allow_a_redirect_outside_the_root() -> None:
    policy = Policy([Rule("allow", "Bash(echo:*)"), Rule("allow", "Edit(/scratch/**)")], root="/project")
    assert policy.decide("bash", {"command": "echo x > /scratch/log"}).decision == "allow"
