#!/bin/sh
# Usage: dropped_copy_test.sh TRANSFER_OVERLAP, under the strict driver.
# A driver that reports success and moves nothing fails the run, even in a later loop, when every
# buffer holds an earlier result.
. "$(dirname "$0")/../../tools/tests/expect.sh"

# The mapped method has no reads or writes to drop. Transfers 1 to 4 are the naive method's, 5 to 68
# the pinned one's, and then come the stream's.
for attempt in 1:naive 3:naive 4:naive 37:pinned 68:pinned 69:stream 72:stream; do
  exits 1 env CLFERRY_STRICT_DROP_FROM="${attempt%:*}" "$1" -e -x 16K -k 1 -i 2 -s 0
  complains "^transfer_overlap: ${attempt#*:}: wrong result at byte"
  omits 'Passed'
done
