#!/bin/sh
# Usage: dropped_copy_test.sh SAMPLE
# The sample's own check notices a driver that loses its copies.
# shellcheck source=tools/tests/expect.sh
. "$(dirname "$0")/../../tools/tests/expect.sh"

exits 1 env CLFERRY_STRICT_DROP_FROM=1 CLFERRY_STRICT_ALLOW_LEAKS=1 "$1"
complains 'wrong'
