#!/bin/sh
. "$(dirname "$0")/../../tools/tests/expect.sh"

exits 0 "$1"
prints '^Doubled 67108864 values on .'
exits 1 env CLFERRY_DEVICE=no-such-device "$1"
complains '^first_stream: .*no-such-device'
exits 2 "$1" --device cpu
complains 'takes no arguments; CLFERRY_DEVICE'
