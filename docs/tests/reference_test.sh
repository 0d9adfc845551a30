#!/bin/sh
# Usage: reference_test.sh DOXYGEN REFERENCE_BUILD_DIR
# The reference builds with no warning, and has each kind of comment but nothing internal.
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

# The summary of a member is in a cell of this class, which the listing of a header does not have.
summarises() { exits 0 grep -Eq "class=\"mdescRight\">$2" "html/$1.html"; }
summarises classclferry_1_1Engine 'Opens the device'
summarises cal_8h 'Waits for all work and ends every handle'
summarises structCALfuncInfo 'In bytes'
summarises cal__ext__opencl_8h '"calCtxLendMem"'
exits 0 grep -q 'Sends and receives device buffers over MPI' html/files.html
exits 0 grep -q 'class="groupHeader">Resources<' html/cal_8h.html
exits 0 ls html
omits detail
