#!/bin/sh
# Usage: usage_test.sh CLFERRY_BENCH
# Wrong calls of the benchmark.
. "$(dirname "$0")/../../tools/tests/expect.sh"
bench=$1

follows_conventions "$bench"
exits 0 "$bench" --help
omits 'scripts/'
# A page takes long enough for a rate below 1 GB/s, which must not be printed as "841m".
exits 0 "$bench" --quick --max-size 4K --benchmark_filter='^upload/ordinary/4KiB'
prints ' GBps=[0-9]+\.[0-9]+ '
omits '=[0-9.]+[a-zA-Z]'
exits 0 "$bench" --quick --max-size 4K --benchmark_filter='^upload/ordinary/4KiB' --benchmark_format=json
prints '"GBps": [0-9]'
exits 2 "$bench" --max-size=lots
complains "--max-size.*lots"
exits 2 "$bench" --max-size
complains 'max-size.* is missing'
exits 2 "$bench" --benchmark_filter=no-such-case
exits 2 "$bench" --benchmark_format=yaml
exits 2 "$bench" --benchmark_repetitions=many
complains "cannot use '--benchmark_repetitions=many'"
exits 0 "$bench" --benchmark_filter '^upload/pinned/' --benchmark_list_tests --max-size '8 KiB'
prints '^upload/pinned/8KiB'
omits '^download'
takes_a_device "$bench"
