#!/bin/sh
. "$(dirname "$0")/../../../tools/tests/expect.sh"
sample=$1

follows_conventions "$sample"
takes_a_device "$sample" --width 8
# 1001 x 333 bytes, once up and once down.
exits 0 "$sample" --width 1001 --height 333 --passes 3
prints '^Blurred 333333 bytes 6 times on .*; 666666 bytes were copied$'

if [ -n "${CLFERRY_STRICT_MODEL:-}" ]; then
  exits 1 env CLFERRY_STRICT_DROP_FROM=1 CLFERRY_STRICT_ALLOW_LEAKS=1 "$sample" --width 1001 --height 333
  complains 'differs'
fi
