#!/bin/sh
# Usage: two_drivers_test.sh CAL_TESTS
# Under `scripts/with-driver intel`, adds the system's drivers, so that two of them offer the CPU.
. "$(dirname "$0")/../../tools/tests/expect.sh"
mkdir "$work/vendors"
cp /etc/OpenCL/vendors/*.icd "${OCL_ICD_VENDORS-}"/intel*.icd "$work/vendors" 2>/dev/null || true
OCL_ICD_VENDORS=$work/vendors "$1" --gtest_filter='*TwoDriversOffer*'
