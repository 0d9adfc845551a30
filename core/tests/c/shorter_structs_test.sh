#!/bin/sh
# Usage: shorter_structs_test.sh INCLUDE_DIR LIBRARY
# A program that was built when the structs had fewer fields works with today's library.
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../../../tools/tests/expect.sh"
include=$1 library=$2
cd "$work" || exit

# The older header: each of these structs ends at the field that is named beside it.
mkdir clferry
awk 'BEGIN { last["clferry_options"] = "queues;"; last["clferry_device_info"] = "name;"
             last["clferry_statistics"] = "bytes_driver;"; last["clferry_stream_spec"] = "outputs;"
             last["clferry_stream_input"] = "bytes;"; last["clferry_stream_output"] = "bytes;" }
     /^typedef struct .* \{$/ { name = $3 }
     /^}/ { name = ""; dropping = 0 }
     !dropping { print }
     name in last && index($0, " " last[name]) { dropping = 1 }' \
  "$include/clferry/clferry.h" >clferry/clferry.h
exits 1 grep -E 'compute_queue;|has_fp64;|pool_reuses;|granularity;|(producer|consumer);' clferry/clferry.h

exits 0 "$CC" -I . -I "$include" -DCL_TARGET_OPENCL_VERSION=120 "$here/shorter_structs.c" \
  "$library" -Wl,-rpath,"${library%/*}" -o older
exits 0 ./older
prints '^Added 1000 values on .'
