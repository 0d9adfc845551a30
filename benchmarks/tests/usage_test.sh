#!/bin/sh
# Usage: usage_test.sh CLFERRY_BENCH
# Wrong calls of the benchmark.
. "$(dirname "$0")/../../tools/tests/expect.sh"
bench=$1

follows_conventions "$bench"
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
