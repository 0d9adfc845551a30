#!/bin/sh
# Usage: dropped_copy_test.sh CLFERRY_BENCH, under the strict driver.
# A driver that reports success and moves nothing fails the run, whichever copy it starts with.
. "$(dirname "$0")/../../tools/tests/expect.sh"
bench=$1

# Once the drops start past the case's last transfer it must pass, so every transfer has been tried.
for filter in upload/ordinary/4KiB download/pinned/4KiB stream/ordinary/4KiB; do
  drop=1
  : >"$work/blamed"
  until CLFERRY_STRICT_DROP_FROM=$drop "$bench" --quick --max-size 4K --benchmark_filter=$filter \
    >"$work/out" 2>"$work/err"; do
    complains "^clferry_bench: $filter: [a-z]+: wrong data at byte"
    cat "$work/err" >>"$work/blamed"
    drop=$((drop + 1))
  done
  exits 0 cat "$work/blamed"
  prints ': clferry: wrong data'
  prints ': opencl: wrong data'
done
