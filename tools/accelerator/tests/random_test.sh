#!/bin/sh
# Usage: random_test.sh CLFERRY RANDOM_PROGRAM FIRST_SEED SEEDS [SECONDS]
# Random programs print the same with and without the accelerator. Each run has SECONDS.
. "$(dirname "$0")/../../tests/expect.sh"
clferry=$1 program=$2 first=$3 seeds=$4 seconds=${5:-280}
needs_acceleration "$clferry"
! driver_has_fault "$clferry" 'Intel(R) OpenCL' 'crashes on these programs without the accelerator' ||
  exit 77

# transcribe NAME COMMAND...: leaves the lines in $work/NAME, by seed, even if the run stalls.
transcribe() {
  name=$1
  shift
  echo "$name:"
  status=0
  timeout -k 1 "$seconds" "$@" "$program" "$first" "$seeds" >"$work/lines" 2>"$work/err" || status=$?
  sort -s -n -k 1,1 "$work/lines" >"$work/$name"
  cat "$work/err"
  if [ "$status" -ne 0 ]; then
    echo "FAILED with status $status (124 is a stall), after:"
    tail -n 6 "$work/lines"
    return 1
  fi
}

transcribe alone env
failed=false
transcribe accelerated env CLFERRY_ACCELERATE_FROM=16K "$clferry" run --accelerate --summary -- ||
  failed=true
if ! diff -U 6 "$work/alone" "$work/accelerated" >"$work/out"; then
  echo "FAILED: the runs first differ here"
  head -n 30 "$work/out"
  exit 1
fi
[ $failed = false ]

# Ten writes and ten reads at least.
complains '^  writes +taken over +[0-9]{2,} '
complains '^  reads +taken over +[0-9]{2,} '
complains '^  CL_MEM_COPY_HOST_PTR +taken over '
cp "$work/alone" "$work/out"
prints 'type 0x'
prints 'narrow rect .*: -30$'
prints ': -59$'
echo "The same $(grep -c hash "$work/out") hashes, and statuses, in $seeds programs."
