#!/bin/sh
# Usage: large_trace_test.sh CLFERRY
# The memory for a trace stops growing with its length, and its figures stay exact.
. "$(dirname "$0")/expect.sh"

# peak_with PAIRS: draws that many uploads and kernels, and sets $peak to the memory used, in KiB.
peak_with() {
  exits 0 python3 -c '
import os, subprocess, sys
reader = subprocess.Popen([sys.argv[1], "trace", "-"], stdin=subprocess.PIPE, text=True)
event = "{\"ph\":\"X\",\"cat\":\"%s\",\"ts\":%d,\"dur\":%d},\n"
reader.stdin.write("[")
for step in range(int(sys.argv[2])):
    reader.stdin.write(event % ("kernel", step * 8 + 1, 4) + event % ("upload", step * 8, 2))
reader.stdin.close()
_, status, usage = os.wait4(reader.pid, 0)
print("peak", usage.ru_maxrss)
sys.exit(status != 0)
' "$clferry" "$1"
  prints "^  upload +$1 .* 25%$"
  prints '^  Overlap  50% '
  peak=$(sed -n 's/^peak //p' "$work/out")
}

clferry=$1
peak_with 300000
smaller=$peak
peak_with 600000
[ $((peak - smaller)) -lt 4096 ] || fail "twice the events took $smaller KiB, then $peak"
