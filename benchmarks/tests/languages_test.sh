#!/bin/sh
# Usage: languages_test.sh PYTHON MODULE, under the strict driver.
# The benchmark of the languages has a case for each job, and notices copies that move nothing.
. "$(dirname "$0")/../../tools/tests/expect.sh"
set -- "$1" "$(dirname "$0")/../languages.py" "$2" --mebibytes 1 --seconds 0

exits 0 "$@"
prints '"run_name": "c/upload/ordinary/1MiB"'
prints '"run_name": "python/stream/pinned/1MiB"'
prints '"vs_cpp": [0-9]'
exits 1 env CLFERRY_STRICT_DROP_FROM=2 "$@"
complains 'upload from C\+\+ gave a wrong result'
