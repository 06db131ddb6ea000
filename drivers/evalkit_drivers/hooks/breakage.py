"""Tells a hook that could not run from one that meant to block. Both can exit with status 2."""

import re

_SIGNS = re.compile(
    r"""
      :\ can't\ open\ file\ '                                        # Python
    | :\ No\ module\ named[ ]
    | ^Traceback\ \(most\ recent\ call\ last\):
    | ^[Uu]nknown\ option\b
    | ^(\S*/)?(da|ba|z)?sh:\ \d+:[ ]                                  # a shell's own diagnostics
    | ^(\.{0,2}/[^:\n]*|\S+\.(ba)?sh):\ (line\ )?\d+:[ ]
    | ^[^\s:][^:\n]*:\ (-c:\ )?(line\ )?\d+:\ .*(?i:can(not|'t)\ (open|create)|not\ found|syntax\ error
        |permission\ denied|bad\ substitution|illegal\ (option|number)|parameter\ not\ set|unexpected[ ]
        |invalid\ option)
    | ^[^\s:][^:\n]*:\ .*:\ No\ such\ file\ or\ directory$
    | ^(\S*/)?([ef]?grep|[gm]?awk|sed|jq|yq|rg|ls|sort|diff|cmp|expr|test):[ ]  # tools that fail with 2
    | ^Can't\ open\ perl\ script[ ]
    | ^Error:\ Cannot\ find\ module\                                  # Node
    | ^error:\ (Failed\ to\ spawn|unexpected\ argument|unrecognized\ subcommand)   # uv
    | ^make:\ \*\*\*\ No\ rule
    | ^goroutine\ \d+\ \[running\]:                                   # a Go panic
    | \A[Uu]sage:\ (?s:.{,2000}?)^(\S+:\ error|Error):\               # argparse and click
    """,
    re.VERBOSE | re.MULTILINE,
)
_LONGEST_LINE = 1000


def could_not_run(stderr: str) -> bool:
    return _SIGNS.search("\n".join(line[:_LONGEST_LINE] for line in stderr.split("\n"))) is not None
