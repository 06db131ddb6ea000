"""Which cases share a turn, and what of a tree is copied."""

import os
import tempfile
from itertools import combinations
from pathlib import Path

from evalkit_drivers.agents.asks import Ask, turns
from evalkit_drivers.sandbox.tree import MASK, Tree
from hypothesis import given, settings
from hypothesis import strategies as st

paths = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(lambda parts: Path("/absent", *parts))
files = st.sampled_from([{}, {"/absent/f": (0, b"")}])


@st.composite
def asks(draw):
    kind = draw(st.sampled_from(["shell", "remote", "read", "change"]))
    return Ask("t", {}, kind, None, 1, draw(files), {}, draw(paths) if kind in ("read", "change") else None)


@given(st.lists(asks(), max_size=30), st.booleans())
def test_no_ask_is_lost_or_can_see_another_in_its_turn(given_asks, shared):
    planned = list(turns(given_asks, shared=shared))
    assert sorted(id(ask) for turn in planned for ask in turn) == sorted(map(id, given_asks))
    for one, other in (pair for turn in planned for pair in combinations(turn, 2)):
        assert (shared, one.kind, one.files, other.files) == (True, other.kind, {}, {})
        if one.path:
            assert not one.path.is_relative_to(other.path)
            assert not other.path.is_relative_to(one.path)


def test_plain_commands_share_a_turn():
    assert len(list(turns([Ask("bash", {}, "shell", None, 1, {}, {}) for _ in range(100)], shared=True))) == 1


@settings(max_examples=15)
@given(st.dictionaries(paths, st.sampled_from([1, 150, 450]), min_size=1, max_size=5), st.data())
def test_every_file_is_seen_and_every_secret_hidden_with_few_copies(folders, data):
    with tempfile.TemporaryDirectory() as scratch:
        top, made = Path(scratch).resolve(), []
        for folder, size in folders.items():
            (folder := top / folder.relative_to("/absent")).mkdir(parents=True, exist_ok=True)
            for name in (".env", ".env.example", *range(size)):
                made.append(folder / str(name))
                made[-1].write_text("real")
        written = data.draw(st.sampled_from(made))
        tree = Tree(top)
        assert len(tree.layout([]).copies) <= 400
        copies, mounts = tree.layout([written])
        assert str(written) in copies
        for file in made:
            if str(file) in copies:
                seen = copies[str(file)][1]
            else:
                mount = next(str(each) for each in (file, *file.parents) if str(each) in mounts)
                seen = Path(mounts[mount] + os.fspath(file).removeprefix(mount)).read_bytes()
            assert seen == (MASK.read_bytes() if file.name == ".env" else b"real")
