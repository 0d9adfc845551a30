#!/bin/sh
# Usage: usage_test.sh CLFERRY_BENCH
# Wrong calls of the benchmark.
. "$(dirname "$0")/../../tools/tests/expect.sh"
bench=$1

follows_conventions "$bench"
exits 2 "$bench" --max-size=lots
complains "--max-size.*lots"
exits 2 "$bench" --max-size
complains 'needs a value'
exits 2 "$bench" --benchmark_filter=no-such-case
exits 1 "$bench" --device no-such-device
complains 'no-such-device'
