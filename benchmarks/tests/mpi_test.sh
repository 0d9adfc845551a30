#!/bin/sh
# Usage: mpi_test.sh CLFERRY_BENCH_MPI LAUNCHER...
# The case runs at a small size, with its checks, and has a baseline.
. "$(dirname "$0")/../../tools/tests/expect.sh"
bench=$1
shift

exits 0 "$@" 2 "$bench" --quick --max-size 4M --benchmark_color=false  # mpirun lends it a terminal.
prints '^mpi/device_to_device/4MiB/.* vs_opencl=[0-9]'
exits 2 "$@" 1 "$bench" --quick --max-size 4M
complains 'need two ranks'
