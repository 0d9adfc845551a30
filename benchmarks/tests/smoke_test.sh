#!/bin/sh
# Usage: smoke_test.sh CLFERRY_BENCH
# Every case runs at a small size, with its checks, and has a baseline.
. "$(dirname "$0")/../../tools/tests/expect.sh"
bench=$1

exits 0 "$bench" --quick --max-size 1M --benchmark_out="$work/results.json"
complains '^device: .'
for name in upload/pinned/4KiB download/ordinary/1MiB both/ordinary/1MiB download/untouched/1MiB \
  stream/ordinary/1MiB stream/pinned/1MiB overlap/kernel_2x/1MiB pool/block/64KiB \
  latency/round_trip/4KiB frames/nv12/64x32 batch/upload/one_buffer/4096x/256B \
  batch/download/own_buffers/256x/4KiB launch/chain/100; do
  prints "^$name/.* vs_opencl=[0-9]"
done
prints '^file/stream/1MiB/.* vs_pinned=[0-9]'
prints '^filter/ordinary/1MiB/.* vs_upload=[0-9]'
prints '^peer/one_device/1MiB/.* vs_duplex=[0-9]'
prints '^pitched/download/ordinary/odd_both_1025/1MiB/.* vs_contiguous=[0-9]'
grep -q '^skipped stream/aligned: .' "$work/err" || prints '^stream/aligned/.* copied_bytes=0 '
grep -q '^skipped wait: .' "$work/err" || prints '^wait/kernel/.* cpu_percent='

exits 0 "$(dirname "$0")/../../scripts/bench-report" "$work/results.json" --chart "$work/chart.svg"
prints '^\| `upload/ordinary/1MiB` \| [0-9.]+ GB/s \| [0-9.]+ GB/s \(\*\*[0-9.]+\*\*\)'
exits 0 python3 -c 'import sys, xml.dom.minidom; xml.dom.minidom.parse(sys.argv[1])' "$work/chart.svg"
