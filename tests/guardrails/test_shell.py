"""Reading shell text as bash would. Nothing in this file runs a command."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.guardrails import Policy, Rule
from evalkit.guardrails.limits import MAX_LENGTH, MAX_NESTING, MAX_TOKENS, MAX_WORDS
from evalkit.guardrails.shell import read_script
from evalkit.guardrails.tokens import HOME, UNKNOWN

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a >f b 2>&1 c >&- d", ["a", "b", "c", "d"]),
        (">f <g a", ["a"]),
        ("a\\\nb \\\n c", ["ab", "c"]),
        ("'a'\\b\"c\" \\  d#e #f", ["abc", " ", "d#e"]),
        ("a $'\\x62\\143\\n' $'d\\0e'f $'\\\\' $\"g\"", ["a", "bc\n", "df", "\\", "g"]),
        ('a "\\$ \\x" $ b$', ["a", "$ \\x", "$", "b$"]),
        ("{a,b} c{d,{e,f}} {01..3} {b..a}", ["a", "b", "cd", "ce", "cf", "01", "02", "03", "b", "a"]),
        ("a {} {b} '{c,d}' {,} {e}f,g}", ["a", "{}", "{b}", "{c,d}", "e}f", "g"]),
        ("a {1..1000}", ["a", UNKNOWN]),
        ("a ~ ~/b '~' c~ if=~/d ${HOME}", ["a", HOME, HOME + "/b", "~", "c~", f"if={HOME}/d", HOME]),
        ("a $x/$y/z ${x%$'\\n'}", ["a", f"{UNKNOWN}/{UNKNOWN}/z", UNKNOWN]),
        ("a if then } b=c", ["a", "if", "then", "}", "b=c"]),
        ("a <<E b\n\\c\nE", ["a", "b"]),
        ("[ a > f ]", ["[", "a", "]"]),
    ],
)
def test_words(text: str, words: list[str]) -> None:
    script = read_script(text)
    assert script.doubt is None
    assert [command.texts for command in script.commands] == [words]


@pytest.mark.parametrize(
    ("text", "programs"),
    [
        ("a | b | c\nd x >f", "a b c d"),
        ("a\n\\b", "a b"),
        ("a # x \\\nb", "a b"),
        ("a \\ #x; b", "a b"),
        ("a &&\n\n b |& c & d", "a b c d"),
        ("c `a` `b`", "a b c"),
        ("c `b \\`a\\``", "a b c"),
        ("d ${x:-`a`} ${x#$(b)} ${x:-<(c)}", "a b c d"),
        ("b $((1 + $(a)))", "a b"),
        ("c $(case x in y) a;; (z|w) b;; esac)", "a b c"),
        ("case $(a) in $(b)) c;& *) ;; esac >f", "a b c"),
        ("x=(1 $(a) # )\n) y=`b`", "a b"),
        ("for x in $(a); do b; done; for y do c; done", "a b c"),
        ("for ((i = 0; i < 2; i++)) do a; done", "(( a"),
        ("until a; do b; done < <(c)", "c a b"),
        ("if (a) then b; elif [[ $(c) =~ (x|y) ]] then d; else { e; } fi", "a b c [[ d e"),
        ("! { a; }; time (b); ! ! c", "a b c"),
        ("f() { a; } >g; function h { b; }", "a b"),
        ("c <<E | d\n  $(a) `b`\nE\ne", "a b c d e"),
        ("a <<'E'; b\n$(x)\n E\nEx\nE\nc", "a b c"),
        ("a <<-E <<F\n\tx\n\tE\ny\nF\nb", "a b"),
        ("a <<EF\nE\\\nF\nb", "a b"),
        ("b \"$(a <<'E'\nit's )\nE\n)\"", "a b"),
        ("sh <<E\na\nE", "sh a"),
        ("bash /dev/fd/3 3<<< a", "bash a"),
        ("bash -euo pipefail -c 'a; b' c", "bash a b"),
        ("env -i -u X - Y=1 nice -5 timeout -k 1 2 a", "env nice timeout a"),
        ("env -S 'a -x' y", "env env a"),
        ("xargs -n1 -I% a %; xargs -i b {}", "xargs a xargs b"),
        ("find . -exec a {} \\; -execdir b + {} +", "find a b"),
        ("su - me -c a; runuser -u me -- b", "su a runuser b"),
        ("watch -n1 'a; b'; flock f -c c; trap d EXIT", "watch a b flock c trap d"),
        ("command -v a; sh b", "command sh"),
    ],
)
def test_commands(text: str, programs: str) -> None:
    script = read_script(text)
    assert script.doubt is None
    assert [command.name for command in script.commands if command.name] == programs.split()


@pytest.mark.parametrize(
    "text",
    [
        *("a 'b", 'a "b', "a `b", "a $(b", "a ${b", "a $((1", "a <<E\nb", "a <<E", "a |", "a )", "a (b)"),
        *("if a", "{ a", "(a) b", "a ;; b", "a >", "[[ a", "a !(b)", "coproc x { a; }", "a $[1]"),
        *("a\r", "a\0", "a\ud800", "a &\\\n>f b", "a <<\\\n-E\nE\nb\n-E", "a $(b <<E\nE)\nc\nE\n)"),
        *("$a", '"$a"/b', "$(a)", "a*", "a[ #]=1; b", "sudo $a", "timeout $t a", "env --new a", "xargs env"),
        *("eval $a", 'sh -c "a $b"', "bash $a", "a | sh", "a > >(sh)", "xargs -I{} sh -c {}"),
        *("a b\\", "a $((b $(case c in d) e;; esac)))", "a <<E\n$((b $(c)))\nE", "a $(b <<E && c; d\nE\n)"),
        *("$SHELL -c a", "parallel a ::: b", "parallel ::: a", 'git rebase -x "$a"', "a | script -q f"),
        *("a ${x@P}", "a ${ b; }", "a \"${x:-'$(b)'}\"", "a {x}>f", "git -c alias.p=push p"),
    ],
    ids=ascii,
)
def test_what_cannot_be_read_is_never_allowed(text: str) -> None:
    decision = Policy([Rule("allow", "Bash")], "bypass").decide("bash", {"command": text})
    assert (decision.decision, decision.by) == ("ask", "default")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a" * (MAX_LENGTH + 1), "longer than"),
        ("a " * (MAX_WORDS + 1), "words"),
        ("a|" * MAX_TOKENS + "a", "commands and operators"),
        ("a " + "{a,b}" * 40, "more than"),
        ("a " + "{" * 50_000, "characters"),
        ("a " + "{a," * 500 + "}" * 500, "nested"),
        ("a " + '"$(' * 5_000, "nested"),
        ("a " + "${a:-" * 5_000, "nested"),
        ("a " + "$((" * 5_000, "nested"),
        ("a=(" * 5_000, "nested"),
        ("( " * 500 + "a" + ")" * 500, "nested"),
        ("a <<E\n$(" * 100 + "\nE\n", "heredoc"),
        ("sudo " * (MAX_NESTING + 1) + "a", "nested"),
        ("eval " * 200 + "a", "nested"),
        ("nice " + "-1 " * 100 + "a", "too many options"),
    ],
    ids=lambda value: value[:12],
)
def test_limits(text: str, cause: str) -> None:
    decision = Policy(mode="bypass").decide("bash", {"command": text})
    assert decision.decision == "ask"
    assert cause in decision.reason


@pytest.mark.parametrize("text", ["a && " * 900 + "a", "cat <<E\n" + "line\n" * 15_000 + "E"], ids=len)
def test_long_but_flat_commands_are_read(text: str) -> None:
    assert read_script(text).doubt is None


@seeded
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")), max_size=4))
def test_quoted_text_is_one_word(arguments: list[str]) -> None:
    script = read_script(shlex.join(["a", *arguments]))
    assert [command.texts for command in script.commands] == [["a", *arguments]]


FRAGMENTS = [
    *"\n '\"`\\$(){}[]<>|&;#~*=,!\0\r\ud800",
    *("$(", "${", "$((", "$'", "<<", "<<<", "..", "a", "E", "-c ", "-", "/", "HOME", "cd ", "git ", "x="),
    *("if ", "then ", "fi", "for ", "in ", "do ", "done", "case ", "esac", "[[ ", " ]]", "function "),
    *("git rebase -x ", "git submodule foreach ", "git-", "script ", "parallel ", "$SHELL "),
    *("sh ", "eval ", "env ", "su ", "xargs ", "find ", "-exec ", "time ", "echo "),
]


@settings(seeded, max_examples=500)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_any_text_gets_a_printable_answer_and_cannot_hide_the_line_before(text: str) -> None:
    rules = [Rule("deny", "Bash(marker:*)"), Rule("ask", "Edit(x/**)"), Rule("allow", "Bash(a:*)")]
    policy = Policy(rules, root="/project", home="/home/me")
    assert policy.decide("bash", {"command": text}).reason.encode().endswith(b".")
    assert policy.decide("bash", {"command": f"marker\n{text}"}).decision == "deny"
