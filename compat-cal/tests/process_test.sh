#!/bin/sh
# Usage: process_test.sh PROBE LIBRARY_DIR
# shellcheck source=tools/tests/expect.sh
. "$(dirname "$0")/../../tools/tests/expect.sh"

exits 0 "$1" "$2" alone
prints '^main returns$'
exits 0 "$1" "$2" fork
prints 'forked'

# These two leave the driver's objects to the end of the process.
export CLFERRY_STRICT_ALLOW_LEAKS=1
exits 0 "$1" "$2" exit
omits 'clferry'
exits 0 "$1" "$2" static
prints '^cleaned up; calDeviceClose: .*calInit'
omits 'clferry'
