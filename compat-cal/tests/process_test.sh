#!/bin/sh
# Usage: process_test.sh PROBE LIBRARY_DIR
# shellcheck source=tools/tests/expect.sh
. "$(dirname "$0")/../../tools/tests/expect.sh"

exits 0 "$1" "$2" alone
prints '^main returns$'
exits 0 "$1" "$2" fork
prints 'forked'
exits 0 "$1" "$2" fork-while-polling

# The rest leave the driver's objects to the end of the process.
export CLFERRY_STRICT_ALLOW_LEAKS=1
exits 0 "$1" "$2" exit
omits 'clferry'
exits 0 "$1" "$2" static
prints '^cleaned up; calDeviceClose: .*calInit'
omits 'clferry'

# The strict driver's own exit handler takes its lock, which the interrupted thread may hold.
[ -z "${OPENCL_LAYERS-}" ] || exit 0

# The signal finds a lock taken in about every other run. Its number becomes the exit status.
for _ in 1 2 3 4 5 6; do
  exits 14 timeout 60 "$1" "$2" exit-in-handler
  exits 0 timeout 60 "$1" "$2" shutdown-in-handler
done
