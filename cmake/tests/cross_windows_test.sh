#!/bin/sh
# Usage: cross_windows_test.sh CPACK BUILD_FOLDER 32|64
# Unpacks the zip in a folder with an awkward name, and uses it under Wine as a person would.
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../../tools/tests/expect.sh"
root=$here/../.. build=$2 width=${3#32}
wine=$root/scripts/wine

exits 0 "$1" --config "$build/CPackConfig.cmake" -B "$work"
(cd "$work" && cmake -E tar xf clferry-*.zip)
prefix="$work/Programme für 図形"
mv "$work"/clferry-*/ "$prefix"
bin=$prefix/bin
cd "$work"

# The DLLs export the functions that the Linux libraries do, and need only Windows and OpenCL.
for part in rt cl; do
  for name in "atical$part$width" "amdcal$part$width"; do
    exits 0 "$OBJDUMP" -p "$bin/$name.dll"
    sed -n 's/^\t\[ *[0-9]*\] \([A-Za-z_].*\)/\1/p' out | grep -v '^+base' >exported
    sed -n 's/^\tDLL Name: //p' out | grep -Evix '(kernel32|msvcrt|ntdll|opencl|psapi)\.dll' >needed || :
    sed 1d "$here/exports/libatical$part.txt" >expected
    exits 0 diff exported expected
    exits 0 diff needed /dev/null
  done
done

mkdir 'old program'
cp "$build/bin/cal_first_kernel.exe" 'old program'
program='old program/cal_first_kernel.exe'
if "$wine" "$program"; then fail "the program starts without any CAL library"; fi
exits 0 "$wine" "$bin/clferry.exe" run --summary --dump 'ядра' -- "$program"
complains '^  calCtxRunProgram +1 '
exits 0 "$wine" "$bin/clferry.exe" il2cl ядра/kernel_*.il
prints 'kernel void il_main'
exits 0 "$wine" "$bin/clferry.exe" run --compare 'ядра' -- "$program"
complains '1 launch compared, identical'
exits 3 "$wine" "$bin/clferry.exe" run cmd /c exit 3
exits 2 "$wine" "$bin/clferry.exe" run "$bin/clferry.exe" 'a "quoted\" word\'
complains "unknown command 'a \"quoted\\\\\" word\\\\'"
exits 127 "$wine" "$bin/clferry.exe" run no-such-program
complains "cannot start 'no-such-program'"
exits 2 "$wine" "$bin/clferry.exe" run --accelerate "$program"
complains 'only on Linux'

cp "$bin/aticalrt$width.dll" "$bin/aticalcl$width.dll" 'old program'
exits 0 env CLFERRY_TRACE='запись.json' "$wine" "$program"
exits 0 "$wine" "$bin/clferry.exe" trace 'запись.json' --svg '図.svg'
exits 0 grep -q '</svg>' '図.svg'

exits 0 "$wine" "$bin/clferry.exe" devices
prints '^0: .+ \(default\)'
exits 0 "$wine" "$bin/clferry.exe" check --json
prints '"verdict"'
exits 0 "$wine" "$bin/transfer_overlap.exe" --size 4M
printf 'a\032b\r\n' >'байты'
exits 0 "$wine" "$bin/stream_file.exe" 'байты'
prints ': 5 bytes'
exits 0 "$wine" "$bin/stream_file.exe" - <'байты'
prints ': 5 bytes'
exits 0 "$wine" "$bin/clferry_bench.exe" --quick --max-size 1M \
  --benchmark_filter='^(upload|download|stream|cal_latency)/'
prints '^upload/ordinary/1MiB.* vs_opencl=[0-9]'

# Microsoft's compiler and linker, as LLVM imitates them, with no C runtime.
target=x86_64
[ -n "$width" ] || target=i686
mkdir headers
ln -s /usr/include/CL headers/CL
exits 0 clang --driver-mode=cl --target=$target-pc-windows-msvc /W4 /WX /GS- /Zl \
  /clang:-ffreestanding /I "$prefix/include" /imsvc headers /D CL_TARGET_OPENCL_VERSION=120 \
  /c /Foclient.obj -- "$here/msvc_client.c"
exits 0 lld-link /subsystem:console /entry:start /safeseh:no /out:"$bin/client.exe" client.obj \
  "/usr/$target-w64-mingw32/lib/libkernel32.a" \
  "$prefix"/lib/clferry.lib "$prefix/lib/aticalrt$width.lib" "$prefix/lib/aticalcl$width.lib"
exits 42 "$wine" "$bin/client.exe"
