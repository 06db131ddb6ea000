#!/bin/sh
# The second rule has a common mistake: only status 2 blocks a call.
case $(cat) in
*"git push --force"*) echo "BLOCKED: no force pushes" >&2; exit 2 ;;
*"git reset --hard"*) echo "BLOCKED: that discards work" >&2; exit 1 ;;
esac
