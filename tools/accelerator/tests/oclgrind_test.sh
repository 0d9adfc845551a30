#!/bin/sh
# Usage: oclgrind_test.sh CLFERRY LOADING_CLIENT
# Oclgrind reports separate memory, but would hang on a copy that was taken over.
. "$(dirname "$0")/../../tests/expect.sh"

driver=/usr/lib/oclgrind/liboclgrind-rt-icd.so
[ -e $driver ] || { echo 'Skipped: Oclgrind is not installed' && exit 77; }
mkdir "$work/vendors"
echo $driver >"$work/vendors/oclgrind.icd"

exits 0 env OCL_ICD_VENDORS="$work/vendors" OCL_ICD_FILENAMES=$driver \
  "$1" run --accelerate --summary -- "$2" libOpenCL.so.1 finish
complains '^  writes +passed on: not safe +1 +8 MiB +[0-9]'
complains '^  reads +passed on: not safe +1 +8 MiB +[0-9]'
