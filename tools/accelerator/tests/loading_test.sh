#!/bin/sh
# Usage: loading_test.sh CLFERRY LOADING_CLIENT
# How the accelerator gets into a program and out of it, and what `clferry run` says.
. "$(dirname "$0")/../../tests/expect.sh"
clferry=$1
client=$2
export CLFERRY_STRICT_ALLOW_LEAKS=1

# accelerated STATUS COMMAND...
accelerated() {
  expected=$1
  shift
  exits "$expected" "$clferry" run --accelerate --summary -- "$@"
}
both_taken_over='^taken over +1 +8 MiB +1 +8 MiB$'

for library in libOpenCL.so.1 libOpenCL.so; do
  accelerated 0 "$client" $library finish
  prints 'the bytes came back'
  complains "$both_taken_over"
  omits 'passed on|no effect'
done

# Each way in works without the other: the front of the loader, as where OPENCL_LAYERS is ignored,
# and the standard layer. With neither, the command says so.
others=${OPENCL_LAYERS-}
accelerated 0 env OPENCL_LAYERS="$others" "$client" libOpenCL.so.1 finish
complains "$both_taken_over"
accelerated 0 env -u LD_LIBRARY_PATH "$client" libOpenCL.so.1 finish
complains "$both_taken_over"
exits 0 "$clferry" run --accelerate -- \
  env -u LD_LIBRARY_PATH OPENCL_LAYERS="$others" "$client" libOpenCL.so.1 finish
complains 'no effect'

exits 0 "$clferry" run --accelerate -- "$client" libOpenCL.so.1 finish
omits 'clferry'

accelerated 0 sh -c 'test -z "${LD_AUDIT-}"'

# The summary adds up all processes, and the command nests.
accelerated 0 sh -c '"$0" libOpenCL.so.1 finish && "$0" libOpenCL.so.1 finish' "$client"
complains '^taken over +2 +16 MiB +2 +16 MiB$'
exits 0 "$clferry" run --accelerate -- \
  "$clferry" run --accelerate --summary -- "$client" libOpenCL.so.1 finish
complains "$both_taken_over"

accelerated 0 env CLFERRY_ACCELERATE_FROM=9MB "$client" libOpenCL.so.1 finish
complains '^passed on: too small to gain +1 +8 MiB +1 +8 MiB$'
accelerated 0 env CLFERRY_QUEUES=1 "$client" libOpenCL.so.1 finish
complains '^passed on: device is kept to one queue +1 '
accelerated 0 env CLFERRY_PATH=zero-copy "$client" libOpenCL.so.1 finish
complains '^passed on: device shares host memory +1 '

# Without --summary, a device where nothing can be taken over is still worth a line.
exits 0 env CLFERRY_PATH=zero-copy "$clferry" run --accelerate -- "$client" libOpenCL.so.1 finish
complains "no effect: the device shares the host's memory"
exits 0 env CLFERRY_QUEUES=1 "$clferry" run --accelerate -- "$client" libOpenCL.so.1 finish
complains 'no effect: .*--summary says why'

# A bad setting is named, and costs the program nothing but the speed.
accelerated 0 env CLFERRY_ACCELERATE_FROM=plenty "$client" libOpenCL.so.1 finish
complains 'nothing is accelerated: .*CLFERRY_ACCELERATE_FROM'
accelerated 0 env CLFERRY_ACCELERATE_WAIT_MS=soon "$client" libOpenCL.so.1 finish
complains 'nothing is accelerated: .*CLFERRY_ACCELERATE_WAIT_MS is "soon"'
accelerated 0 env CLFERRY_THREADS=many "$client" libOpenCL.so.1 finish
complains 'not accelerated: .*CLFERRY_THREADS'
complains '^passed on: the engine did not start +1 '

for ending in exit-moving exit-held exit-in-callback; do
  accelerated 0 "$client" libOpenCL.so.1 $ending
  complains '^taken over +2 '
done

accelerated 0 env CLFERRY_TRACE="$work/trace.json" "$client" libOpenCL.so.1 finish
exits 0 python3 -m json.tool "$work/trace.json"
prints 'upload'
prints 'download'

# The program's end is the command's.
accelerated 7 sh -c 'exit 7'
accelerated 143 sh -c 'kill -TERM $$'
accelerated 42 sh -c 'trap "exit 42" TERM; kill -TERM $PPID; while :; do sleep 0.05; done'
accelerated 43 sh -c 'trap "exit 43" XCPU; kill -XCPU $PPID; sleep 5 & wait'
accelerated 127 no-such-program
complains 'no-such-program'
omits 'no effect'
# A terminal that hangs up tells only the command, when that leads the session.
exits 0 python3 -c '
import os, pty, sys
child, terminal = pty.fork()
if child == 0: os.execv(sys.argv[1], sys.argv[1:])
os.read(terminal, 1)
os.close(terminal)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
' "$clferry" run --accelerate -- sh -c 'trap "exit 44" HUP; echo ready; sleep 5 & wait'
prints '^44$'

# A closed stream stays closed, and nothing else takes its place.
exits 0 sh -c '"$@" <&-' sh "$clferry" run --accelerate --summary -- \
  sh -c 'test ! -e /proc/self/fd/0 && "$0" libOpenCL.so.1 finish' "$client"
complains "$both_taken_over"

exits 2 "$clferry" run --summary -- true
complains '--summary needs --accelerate'
