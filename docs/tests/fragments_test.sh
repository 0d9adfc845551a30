#!/bin/sh
# Usage: fragments_test.sh DOCS_FRAGMENTS
# The manual's fragments run with no error. One of them turns its input into capitals, and one
# prints a kernel's result.
. "$(dirname "$0")/../../tools/tests/expect.sh"
cd "$work" || exit

exits 0 "$1" <<END
a quiet line
END
prints '^A QUIET LINE$'
prints '^0.5$'
complains '^memory.md:[0-9]+$'
omits 'clferry'
