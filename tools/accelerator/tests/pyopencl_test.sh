#!/bin/sh
# Usage: pyopencl_test.sh CLFERRY
. "$(dirname "$0")/../../tests/expect.sh"
clferry=$1
needs_acceleration "$clferry"
client=$(dirname "$0")/pyopencl_client.py
export PYOPENCL_NO_CACHE=1

# The distribution's package belongs to the distribution's Python, which need not be first.
for python in python3 /usr/bin/python3 ''; do
  [ -n "$python" ] || { echo 'Skipped: PyOpenCL (python3-pyopencl) is not installed' && exit 77; }
  "$python" -c 'import pyopencl' 2>/dev/null && break
done

exits 0 "$python" "$client"
mv "$work/out" "$work/alone"
exits 0 "$clferry" run --accelerate --summary -- "$python" "$client"
complains '^  writes +taken over +3 +[0-9.]+ MiB '
complains '^  CL_MEM_COPY_HOST_PTR +taken over +1 '
complains '^  reads +taken over +5 '
diff "$work/alone" "$work/out"
