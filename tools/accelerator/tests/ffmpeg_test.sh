#!/bin/sh
# Usage: ffmpeg_test.sh CLFERRY
# Frames keep their checksums through hwupload and hwdownload.
. "$(dirname "$0")/../../tests/expect.sh"
clferry=$1
needs_acceleration "$clferry"

if ! ffmpeg -hide_banner -hwaccels 2>/dev/null | grep -q opencl; then
  echo 'Skipped: there is no ffmpeg with OpenCL'
  exit 77
fi

# checksums FORMAT FILTERS [RUNNER...]
checksums() {
  format=$1
  filters=$2
  shift 2
  exits 0 "$@" ffmpeg -nostdin -v error -init_hw_device opencl=cl:0.0 -filter_hw_device cl \
    -f lavfi -i testsrc2=size=3838x2160 -frames:v 3 -vf "format=$format,$filters,format=$format" \
    -f framemd5 -
}

for format in rgba yuv420p; do
  checksums $format null
  prints '^0, +2, .*, [0-9a-f]{32}$'
  mv "$work/out" "$work/alone"
  checksums $format hwupload,hwdownload "$clferry" run --accelerate --summary --
  complains '^  writes +taken over +3 +[0-9.]+ MiB '
  complains '^  reads +taken over +3 '
  diff "$work/alone" "$work/out"
done
