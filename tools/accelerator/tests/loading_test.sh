#!/bin/sh
# Usage: loading_test.sh CLFERRY LOADING_CLIENT
# How the accelerator gets into a program and out of it, and what `clferry run` says.
. "$(dirname "$0")/../../tests/expect.sh"
clferry=$1
needs_acceleration "$clferry"
client=$2
export CLFERRY_STRICT_ALLOW_LEAKS=1

# accelerated STATUS COMMAND...
accelerated() {
  expected=$1
  shift
  exits "$expected" "$clferry" run --accelerate --summary -- "$@"
}
# both PATTERN: the summary has such a row for the writes, and one for the reads.
both() {
  complains "^  writes +$1 "
  complains "^  reads +$1 "
}

for library in libOpenCL.so.1 libOpenCL.so; do
  accelerated 0 "$client" $library finish
  prints 'the bytes came back'
  both 'taken over +1 +8 MiB'
  omits 'passed on|no effect'
done

# Each way in works without the other: the loader shim, as where OPENCL_LAYERS is ignored,
# and the standard layer. With neither, the command says so.
others=${OPENCL_LAYERS-}
accelerated 0 env OPENCL_LAYERS="$others" "$client" libOpenCL.so.1 finish
both 'taken over +1 +8 MiB'
accelerated 0 env -u LD_LIBRARY_PATH "$client" libOpenCL.so.1 finish
both 'taken over +1 +8 MiB'
exits 0 "$clferry" run --accelerate -- \
  env -u LD_LIBRARY_PATH OPENCL_LAYERS="$others" "$client" libOpenCL.so.1 finish
complains 'no effect'

exits 0 "$clferry" run --accelerate -- "$client" libOpenCL.so.1 finish
omits 'clferry'

accelerated 0 sh -c 'test -z "${LD_AUDIT-}"'

# The summary adds up all processes, and the command nests.
accelerated 0 sh -c '"$0" libOpenCL.so.1 finish && "$0" libOpenCL.so.1 finish' "$client"
both 'taken over +2 +16 MiB'
exits 0 "$clferry" run --accelerate -- \
  "$clferry" run --accelerate --summary -- "$client" libOpenCL.so.1 finish
both 'taken over +1 +8 MiB'

accelerated 0 env CLFERRY_ACCELERATE_FROM=9MB "$client" libOpenCL.so.1 finish
both 'passed on: too small +1 +8 MiB'
accelerated 0 env CLFERRY_QUEUES=1 "$client" libOpenCL.so.1 finish
both 'passed on: single queue +1'
accelerated 0 env CLFERRY_PATH=zero-copy "$client" libOpenCL.so.1 finish
both 'passed on: shared memory +1'
accelerated 0 env CLFERRY_PATH=driver "$client" libOpenCL.so.1 finish
both 'passed on: CLFERRY_PATH +1'

# Without --summary, a run in which nothing was taken over is still worth a line.
exits 0 env CLFERRY_PATH=zero-copy "$clferry" run --accelerate -- "$client" libOpenCL.so.1 finish
complains "no effect: the device shares the host's memory"
exits 0 env CLFERRY_QUEUES=1 "$clferry" run --accelerate -- "$client" libOpenCL.so.1 finish
complains 'no effect: most bytes moved by writes, and the device is kept to one queue'
exits 0 env CLFERRY_ACCELERATE_FROM=9M "$clferry" run --accelerate -- "$client" libOpenCL.so.1 finish
complains 'no effect: most bytes moved by writes, and those were too small'
exits 0 "$clferry" run --accelerate -- "$clferry" devices
complains 'no effect: the program moved no bytes'

# A bad setting is named, and costs the program nothing but the speed.
accelerated 0 env CLFERRY_ACCELERATE_FROM=plenty "$client" libOpenCL.so.1 finish
complains 'nothing is accelerated: .*CLFERRY_ACCELERATE_FROM'
accelerated 0 env CLFERRY_ACCELERATE_WAIT_MS=soon "$client" libOpenCL.so.1 finish
complains 'nothing is accelerated: .*CLFERRY_ACCELERATE_WAIT_MS is "soon"'
accelerated 0 env CLFERRY_THREADS=many "$client" libOpenCL.so.1 finish
complains 'not accelerated: .*CLFERRY_THREADS'
both 'passed on: no engine +1'

for ending in exit-moving exit-held exit-in-callback; do
  if [ $ending = exit-in-callback ] &&
    driver_has_fault "$clferry" 'Intel(R) OpenCL' 'hangs when a callback calls exit'; then
    continue
  fi
  accelerated 0 "$client" libOpenCL.so.1 $ending
  complains '^  writes +taken over +2 '
done

# A wait for the interrupted call would end with a warning of a stall, or never.
for _ in 1 2 3 4 5; do
  accelerated 0 timeout 60 "$client" libOpenCL.so.1 exit-in-handler
  omits 'warning|error'
done

# A closed stream stays closed, and nothing else takes its place.
exits 0 sh -c '"$@" <&-' sh "$clferry" run --accelerate --summary -- \
  sh -c 'test ! -e /proc/self/fd/0 && "$0" libOpenCL.so.1 finish' "$client"
both 'taken over +1 +8 MiB'
