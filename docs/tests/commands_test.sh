#!/bin/sh
# Usage: commands_test.sh CMAKE BUILD_DIR LIBDIR OPENCL_CLIENT
# Runs the manual's shell blocks against an installation, in a folder with the files that they name.
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tools/tests/expect.sh
. "$root/tools/tests/expect.sh"
cmake=$1 build=$2 libdir=$3 opencl_client=$4

if ! command -v ffmpeg >/dev/null || [ ! -e "$build/bin/sharpen_video" ]; then
  echo "Skipped: one of the blocks needs FFmpeg's command and libraries."
  exit 77
fi
cd "$work" || exit
exits 0 "$cmake" --install "$build" --prefix prefix
export PATH="$work/prefix/bin:$PATH" PKG_CONFIG_PATH="$work/prefix/$libdir/pkgconfig"

ln -s "$build" build
cp -r "$root/scripts" "$root/samples" "$root/tools" "$root/CMakeLists.txt" .
cp "$root/samples/cal/sample.h" .
cp "$root/samples/cal/first_kernel.c" old.c
cp "$root/compat-cal/il/tests/corpus/pixel.il" kernel.il
printf '#!/bin/sh\nexec "%s"\n' "$build/bin/cal_first_kernel" >old_cal_program
printf '#!/bin/sh\nexec "%s" libOpenCL.so.1 finish\n' "$opencl_client" >opencl_program
chmod +x old_cal_program opencl_program
exits 0 ffmpeg -nostdin -f lavfi -i testsrc=duration=0.08:size=1920x1080 -c:v mpeg4 holiday.mkv

# A few small cases stand in for the full benchmark, and pages that need no others for the manual.
export BENCHMARK_FILTER='^((up|down)load/ordinary/(4|16)KiB|cores|mpi)'
for program in prefix/bin/clferry_bench scripts/measure; do
  mv $program $program-in-full
  printf '#!/bin/sh\nexec "$0-in-full" "$@" --quick --max-size 2M\n' >$program
  chmod +x $program
done
mkdir docs
printf '<!-- measured: machine -->\n<!-- end -->\n' | tee README.md >docs/performance.md

for block in "$build"/docs/examples/*.sh; do
  exits 0 bash -eux -o pipefail "$block" </dev/null
done
