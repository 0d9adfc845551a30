#!/bin/sh
# Usage: summary_test.sh CLFERRY SUMMARY_CLIENT
# The summary and the trace hold all that a program does, and the program sees nothing of them.
. "$(dirname "$0")/../../tests/expect.sh"
clferry=$1
needs_acceleration "$clferry"
# The strict driver has no SVM, and the real one shares the host's memory.
if [ -n "${CLFERRY_STRICT_MODEL-}" ]; then set -- "$2"; else set -- "$2" with-svm; fi

exits 0 "$@"
prints '^profiling status -7$'
mv "$work/out" "$work/alone"
exits 0 "$clferry" run --accelerate --summary -- "$@"
diff "$work/alone" "$work/out"

timed='[0-9.]+ (ns|us|ms|s) +[0-9.]+$'
complains "^  writes +passed on: too small +20 +1.95 MiB +$timed"
complains "^  CL_MEM_COPY_HOST_PTR +taken over +1 +4 MiB +$timed"
complains '^  CL_MEM_USE_HOST_PTR +passed on +1 +400 KiB +- +-$'
complains "^  unmaps +passed on.* 1 +2 MiB "
complains "^  reads +taken over +1 +3 MiB +$timed"
complains "^  maps +passed on.* 1 +200 KiB "
complains '^- Combine small transfers'
if [ $# -eq 1 ]; then
  complains '^- If the program only copies into or out of a mapping'
else
  complains "^  SVM copies, unmaps +passed on.* 1 +500 KiB +$timed"
  complains "^  SVM copies, maps +passed on.* 1 +600 KiB "
fi

# Also where the engine takes nothing over.
for path in staged zero-copy; do
  exits 0 env CLFERRY_PATH=$path CLFERRY_TRACE="$work/trace.json" "$clferry" run --accelerate -- "$@"
  diff "$work/alone" "$work/out"
  exits 0 python3 -c '
import collections, json, sys
bars = [event for event in json.load(open(sys.argv[1])) if event["ph"] == "X"]
for key, count in collections.Counter((bar["cat"], bar["name"]) for bar in bars).items():
    print(*key, count)
print("downloaded", sum(bar["args"]["bytes"] for bar in bars if bar["name"] in ("download", "read")))
' "$work/trace.json"
  prints '^kernel add_one 1$'
  prints '^upload write 20$'
  prints '^upload unmap 1$'
  prints '^downloaded 3145728$'
done
