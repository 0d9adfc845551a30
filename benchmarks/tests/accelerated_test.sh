#!/bin/sh
# Usage: accelerated_test.sh CLFERRY_BENCH CLFERRY
# The subject's copies go through the accelerator, and its twins' do not.
. "$(dirname "$0")/../../tools/tests/expect.sh"

exits 0 "$2" run --accelerate --summary -- "$1" --quick --max-size 4M \
  --benchmark_filter='^accelerated/.*(/4MiB|calls)'
prints '^accelerated/non_blocking_read/4MiB/.* vs_opencl=[0-9].* vs_pinned=[0-9]'
prints '^accelerated/passed_on/1000_calls/.* vs_opencl=[0-9]'
# Two writes and two reads, after the two writes that fill the device's arenas.
complains '^taken over +4 +24 MiB +2 +8 MiB$'
