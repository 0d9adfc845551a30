#!/bin/sh
# Usage: cross_linux_test.sh CPACK BUILD_FOLDER
# The 32-bit package's clferry command serves a 32-bit program.
. "$(dirname "$0")/../../tools/tests/expect.sh"

exits 0 "$1" --config "$2/CPackConfig.cmake" -B "$work"
tar -xzf "$work"/clferry-*.tar.gz -C "$work" --strip-components=1
# A copy no longer finds the libraries of the build folder.
cp "$2/bin/cal_first_kernel" "$work/program"
exits 127 "$work/program"
exits 0 "$work/bin/clferry" run --summary -- "$work/program"
complains '^  calCtxRunProgram +1 '

exits 1 env OCL_ICD_VENDORS="$work/include" "$work/bin/clferry" devices
complains 'no 32-bit OpenCL driver'
