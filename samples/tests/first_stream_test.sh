#!/bin/sh
# Usage: first_stream_test.sh COMMAND..., for the sample in any of its languages.
. "$(dirname "$0")/../../tools/tests/expect.sh"

exits 0 "$@"
prints '^Doubled 67108864 values on .'
exits 1 env CLFERRY_DEVICE=no-such-device "$@"
complains '^first_stream: .*no-such-device'
exits 2 "$@" --device cpu
complains 'takes no arguments; CLFERRY_DEVICE'
