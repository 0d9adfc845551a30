#!/bin/sh
. "$(dirname "$0")/../../../tools/tests/expect.sh"
sample=$1
# Boost.Compute keeps programs and their context in a static cache until after the driver's exit.
export CLFERRY_STRICT_ALLOW_LEAKS=1

follows_conventions "$sample"
takes_a_device "$sample"
exits 0 "$sample" --count 300001
bits=$(python3 -c 'print(sum(bin(n * 2654435761 % 2**32).count("1") for n in range(1, 300002)))')
prints "^$bits bits are set in 300001 values"
