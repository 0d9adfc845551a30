#!/bin/sh
# Runs the kernels' tests on Oclgrind, which sees stray accesses, races and divergent barriers.
# Usage: oclgrind_test.sh IL_DEVICE_TESTS
set -eu

if ! command -v oclgrind >/dev/null; then
  echo "skipped: oclgrind is not installed"
  exit 77
fi
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# Oclgrind reports faults in its log, and not in its exit status.
CLFERRY_DEVICE=Oclgrind oclgrind --data-races --log "$log" "$1"
if [ -s "$log" ]; then
  head -n 100 "$log"
  exit 1
fi
