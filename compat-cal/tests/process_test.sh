#!/bin/sh
# Usage: process_test.sh PROBE LIBRARY_DIR linux|windows
# shellcheck source=tools/tests/expect.sh
. "$(dirname "$0")/../../tools/tests/expect.sh"

if [ "$3" = linux ]; then
  exits 0 "$1" "$2" alone
  prints '^main returns$'
  exits 0 "$1" "$2" fork
  prints 'forked'
  exits 0 "$1" "$2" fork-while-polling
fi

# The rest leave the driver's objects to the end of the process.
export CLFERRY_STRICT_ALLOW_LEAKS=1
for mode in exit unload; do
  exits 0 "$1" "$2" $mode
  prints '^main returns'
  omits 'clferry'
done
exits 0 "$1" "$2" static
prints '^cleaned up; calDeviceClose: .*calInit'
omits 'clferry'

if [ "$3" = windows ]; then
  for _ in 1 2 3; do exits 7 timeout 60 "$1" "$2" exit-process; done
  exit 0
fi

# The strict driver's own exit handler takes its lock, which the interrupted thread may hold.
[ -z "${OPENCL_LAYERS-}" ] || exit 0

# The signal finds a lock taken in about every other run. Its number becomes the exit status.
for _ in 1 2 3 4; do
  exits 14 timeout 60 "$1" "$2" exit-in-handler
  exits 0 timeout 60 "$1" "$2" shutdown-in-handler
done
