#!/bin/sh
# Usage: reference_test.sh DOXYGEN REFERENCE_BUILD_DIR
# The reference builds with no warning, and shows nothing internal.
. "$(dirname "$0")/../../tools/tests/expect.sh"
doxygen=$1 folder=$2

if [ ! -x "$doxygen" ]; then
  echo "Skipped: Doxygen is not installed."
  exit 77
fi
cd "$work" || exit
{ cat "$folder/Doxyfile.reference" && echo "OUTPUT_DIRECTORY = ."; } >Doxyfile
exits 0 "$doxygen"
omits .

exits 0 ls html
prints '^classclferry_1_1Engine.html$'
prints '^cal_8h.html$'
prints '^structclferry__options.html$'
omits detail
