#!/bin/sh
# Usage: check_test.sh CLFERRY
. "$(dirname "$0")/expect.sh"
clferry=$1
device=${CLFERRY_DEVICE:-0}

exits 0 "$clferry" check --device "$device"
for memory in 'Pinned memory' 'Ordinary memory, through the engine' "Ordinary memory, the driver's way"; do
  prints "^   $memory( +[0-9.]+){3}$"
done
prints '^   Latency  4 KiB up and back: [0-9.]+ [um]s'
prints '^   Overlap  a kernel hides [0-9]+% of an upload'
prints '^   Data     all [0-9.]+ [MG]iB came back right$'
prints '^   Verdict  (healthy|no fault found|slower than it could be)$'
omits '^.{81}'

case ${CLFERRY_STRICT_MODEL-} in
  '')
    follows_conventions "$clferry" check
    takes_a_device "$clferry" check
    exits 0 "$clferry" check --json --device "$device"
    mv "$work/out" "$work/report.json"
    exits 0 python3 -c '
import json, sys
[device] = json.load(open(sys.argv[1]))["devices"]
measured = device["measured"]
assert measured["checked_bytes"] >= 12 * measured["copy_bytes"] > 0
assert min(measured[way + "_GBps"]["both"] for way in ("pinned", "engine", "driver")) > 0
assert device["verdict"] != "failed"
' "$work/report.json"
    ;;
  discrete)
    # This driver tells nothing of a link, so nothing may be claimed of one.
    prints '^   Link     not known$'
    omits 'healthy|PCIe'
    # From one transfer on, all report success and move nothing.
    for first in 1 40; do
      exits 1 env CLFERRY_STRICT_DROP_FROM=$first "$clferry" check
      prints '^   Verdict  failed$'
      prints 'Wrong data: '
      omits 'came back right'
    done
    exits 1 env CLFERRY_STRICT_DROP_FROM=1 "$clferry" check --json
    prints '"id": "wrong_bytes"'
    exits 1 env CLFERRY_STRICT_DEVICE_BYTES=1000 "$clferry" check
    prints 'could not finish: .*'
    ;;
esac
