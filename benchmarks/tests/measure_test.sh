#!/bin/sh
# Usage: measure_test.sh BUILD_FOLDER
# The runs of scripts/measure add up to one report.
. "$(dirname "$0")/../../tools/tests/expect.sh"
scripts=$(dirname "$0")/../../scripts

exits 2 "$scripts/measure" "$1"
exits 1 "$scripts/measure" "$work" "$work/results"
complains 'there is no .*clferry_bench'
exits 0 "$scripts/measure" "$1" "$work/results" --quick --max-size 2M \
  --benchmark_filter='^(upload/pinned/4KiB|mpi)'
exits 0 "$scripts/bench-report" "$work"/results/*.json
for name in upload/pinned/4KiB accelerated/write/2MiB mpi/device_to_device/2MiB; do
  prints "^\| \`$name\` \| [0-9.]+ GB/s"
done
