#!/bin/sh
# Usage: random_test.sh CLFERRY RANDOM_PROGRAM FIRST_SEED SEEDS
# Random programs print the same with and without the accelerator.
. "$(dirname "$0")/../../tests/expect.sh"
clferry=$1
shift

exits 0 "$@"
prints 'type 0x'
prints ': -30$'
prints ': -59$'
mv "$work/out" "$work/alone"

exits 0 env CLFERRY_ACCELERATE_FROM=16K "$clferry" run --accelerate --summary -- "$@"
cat "$work/err"
# Ten writes and ten reads at least.
complains '^taken over +[0-9]{2,} +[0-9.]+ MiB +[0-9]{2,} '
diff "$work/alone" "$work/out"
