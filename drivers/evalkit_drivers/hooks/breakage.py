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
    | ^error:\ (Failed\ to\ spawn|unexpected\ argument|unrecognized\ subcommand
        |Request\ failed|No\ interpreter\ found|Failed\ to\ (fetch|download|build|parse))   # uv
    | ^npm\ (error|ERR!)[ ]
    | ^make:\ \*\*\*\ No\ rule
    | ^goroutine\ \d+\ \[running\]:                                   # a Go panic
    | \A[Uu]sage:\ (?s:.{,2000}?)^(\S+:\ error|Error):\               # argparse and click
    """,
    re.VERBOSE | re.MULTILINE,
)
_OBSTACLES = re.compile(
    r"Read-only file system|Connection refused|Network is unreachable|Temporary failure in name resolution"
    r"|Could not resolve host|Couldn't connect to server|Unable to connect|dns error|fetch failed"
    r"|\b(EROFS|ECONNREFUSED|ENETUNREACH|ENOTFOUND|EAI_AGAIN)\b"
)
_LONGEST_LINE = 1000


def could_not_run(stderr: str) -> bool:
    lines = "\n".join(line[:_LONGEST_LINE] for line in stderr.split("\n"))
    return _SIGNS.search(lines) is not None or was_obstructed(stderr)


def was_obstructed(stderr: str) -> bool:
    """Whether it lacked the network or a writable disk, as it may in a sandbox and nowhere else."""
    return _OBSTACLES.search(stderr) is not None
