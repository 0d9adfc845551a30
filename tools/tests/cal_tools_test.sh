#!/bin/sh
# Usage: cal_tools_test.sh CLFERRY CAL_PROCESS_PROBE LIBRARY_DIR
# The options of `clferry run` for CAL programs. The CAL runtime's own tests have the details.
# shellcheck source=tools/tests/expect.sh
. "$(dirname "$0")/expect.sh"
clferry=$1 probe=$2 libraries=$3
cd "$work" || exit

exits 0 "$clferry" run --summary -- "$probe" "$libraries" static
complains '^  calMemCopy +10 +[0-9.]+ [mun]?s$'
complains '^  calclCompile +1 '
complains '^  RES_CREATE, calResCreate2D +1$'
complains '^  created UNORM_INT32_1 \(UINT_1\) +1 +16 MiB$'
complains '^  kernel_[0-9a-f]{12} +1 +[0-9.]*[1-9][0-9]* [mu]?s$'
complains '^  upload +[0-9]+ +[0-9.]+ MiB +[0-9.]+ [mu]?s$'
complains '^  1 x calDeviceClose: CAL is not initialized'

# The summary covers every process, and outlives one that is killed.
# shellcheck disable=SC2016
exits 137 "$clferry" run --summary -- sh -c '"$@"; "$@"; kill -9 $$' sh "$probe" "$libraries" alone
complains '^  calInit +2 '
complains 'No call was refused'

exits 0 env CLFERRY_TRACE=trace.json "$probe" "$libraries" exit
exits 0 grep -E '"name": ?"kernel_[0-9a-f]{12}"' trace.json

# A relative folder stays where it was named, wherever the program goes.
# shellcheck disable=SC2016
exits 0 "$clferry" run --dump 'my kernels/new' -- sh -c 'cd / && "$@"' sh "$probe" "$libraries" exit
exits 0 "$clferry" run --compare 'my kernels/new/' -- "$probe" "$libraries" exit
complains '^clferry: kernel_[0-9a-f]{12}: 1 launch compared, identical; each took [0-9.]+ ms from the IL'
omits 'warning'

mv 'my kernels'/new/*.cl 'my kernels/new/renamed.cl'
exits 0 "$clferry" run --replace 'my kernels/new' -- "$probe" "$libraries" exit
complains 'no launch used renamed.cl'

touch file
exits 1 "$clferry" run --dump file/kernels -- echo started
complains "cannot write to the folder '.*file/kernels'.*Not a directory"
omits 'started'
exits 1 "$clferry" run --replace absent -- true
complains "cannot read the folder '.*absent'"
exits 2 "$clferry" run --replace . --compare . -- true
exits 2 "$clferry" run --accelerate --dump . -- true
exits 2 "$clferry" run --dump '' -- true
