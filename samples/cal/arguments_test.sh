#!/bin/sh
# Usage: arguments_test.sh SAMPLE...
# An option is refused, not ignored: the sample would run on a device that was not meant.
# shellcheck source=tools/tests/expect.sh
. "$(dirname "$0")/../../tools/tests/expect.sh"

: "${1:?name a sample}"
for sample; do
  exits 2 "$sample" --device cpu
  complains 'takes no arguments; CLFERRY_DEVICE'
done
