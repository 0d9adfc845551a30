#!/bin/sh
# Usage: accelerated_test.sh CLFERRY_BENCH CLFERRY
# The subject's copies go through the accelerator, and its baselines' do not.
. "$(dirname "$0")/../../tools/tests/expect.sh"
needs_acceleration "$2"

exits 0 "$2" run --accelerate --summary -- "$1" --quick --max-size 4M \
  --benchmark_filter='^accelerated/([a-z_]*(write|read)/4MiB|passed_on)'
prints '^accelerated/non_blocking_read/4MiB/.* vs_opencl=[0-9].* vs_pinned=[0-9]'
prints '^accelerated/passed_on/1000_calls/.* vs_opencl=[0-9]'
# Two writes and two reads, after the two writes that fill the device's arenas.
complains '^  writes +taken over +4 +24 MiB '
complains '^  reads +taken over +2 +8 MiB '

exits 0 "$2" run --accelerate --summary -- "$1" --quick --max-size 4M \
  --benchmark_filter='^accelerated/cores'
for way in run_of_1MiB_writes copy_host_ptr use_host_ptr map_up map_down; do
  prints "^accelerated/cores/[0-9]+/$way/4MiB/.* vs_opencl=[0-9]"
done
complains '^  CL_MEM_COPY_HOST_PTR +taken over +[0-9]+ '
