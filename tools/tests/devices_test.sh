#!/bin/sh
# Usage: devices_test.sh CLFERRY
. "$(dirname "$0")/expect.sh"
clferry=$1

follows_conventions "$clferry"
follows_conventions "$clferry" devices
exits 0 "$clferry" --help
prints '^  devices +list'
exits 2 "$clferry"
complains 'missing COMMAND'
exits 2 "$clferry" device
complains "unknown command 'device'"
exits 2 "$clferry" devices extra
complains "unexpected argument 'extra'"
complains "clferry devices --help"

exits 0 env CLFERRY_DEVICE=0 CLFERRY_PATH=staged CLFERRY_QUEUES=1 "$clferry" devices
prints '^0: .+ \(default\)$'
prints '^   Memory +[0-9.]+ [MG]iB'
prints '^   Path +staged: .'
prints '^   Queues +1: .'

exits 0 env CLFERRY_DEVICE=0 CLFERRY_PATH=staged "$clferry" devices --json
cp "$work/out" "$work/devices.json"
exits 0 python3 -c '
import json, sys
first = json.load(open(sys.argv[1]))["devices"][0]
assert (first["index"], first["default"], first["path"]) == (0, True, "staged"), first
assert first["name"] and 0 < first["max_allocation_bytes"] <= first["memory_bytes"], first
' "$work/devices.json"

# A selector that fits nothing must not hide the list.
exits 0 env CLFERRY_DEVICE=no-such-device "$clferry" devices
prints '^0: '
complains 'no-such-device'
omits '\(default\)'

exits 1 env CLFERRY_PATH=sideways "$clferry" devices
complains 'CLFERRY_PATH'

mkdir "$work/no-drivers"
exits 1 env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$work/no-drivers" "$clferry" devices
complains 'no (OpenCL driver is installed|32-bit OpenCL driver starts); install'
echo libno-such-driver.so >"$work/no-drivers/broken.icd"
exits 1 env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$work/no-drivers" "$clferry" devices
complains 'broken.icd fails to load .*libno-such-driver.so'

exits 1 sh -c '"$0" devices >/dev/full' "$clferry"
complains 'cannot write to standard output'
