"""Tells a hook that could not run from one that meant to block. Both can exit with status 2."""

import re

_SIGNS = re.compile(
    r"""
      ^\S+:\ can't\ open\ file\ '                                     # Python
    | ^\S+:\ No\ module\ named[ ]
    | ^Traceback\ \(most\ recent\ call\ last\):
    | ^[^\s:][^:\n]*:\ \d+:\ .*(?i:can(not|'t)\ (open|create)|not\ found|syntax\ error|permission\ denied
        |bad\ substitution|illegal\ (option|number)|parameter\ not\ set)   # dash
    | ^[^\s:][^:\n]*:\ (-c:\ )?line\ \d+:\ .*(syntax\ error|unexpected\ EOF
        |command\ not\ found|Permission\ denied)                        # bash
    | ^\S+:\ .*:\ No\ such\ file\ or\ directory$                      # bash, grep, jq and others
    | ^Can't\ open\ perl\ script[ ]
    | ^Error:\ Cannot\ find\ module\                                  # Node
    | ^error:\ (Failed\ to\ spawn|unexpected\ argument|unrecognized\ subcommand)   # uv
    | ^jq:\ error
    | ^make:\ \*\*\*\ No\ rule
    | ^goroutine\ \d+\ \[running\]:                                   # a Go panic
    | \A[Uu]sage:\ (?s:.{,2000}?)^(\S+:\ error|Error):\               # argparse and click
    """,
    re.VERBOSE | re.MULTILINE,
)
_LONGEST_LINE = 1000


def could_not_run(stderr: str) -> bool:
    return _SIGNS.search("\n".join(line[:_LONGEST_LINE] for line in stderr.split("\n"))) is not None
