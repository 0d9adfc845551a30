#!/bin/sh
# Usage: vulkan_test.sh CLFERRY_BENCH_VULKAN
. "$(dirname "$0")/../../tools/tests/expect.sh"

if "$1" --quick --max-size 4K 2>&1 | grep -E -m 1 'has no such images|there is no Vulkan'; then exit 77; fi
exits 0 "$1" --quick --max-size 4K
prints '^vulkan/nv12/linear/36p.* vs_opencl=[0-9]'
prints '^vulkan/nv12/optimal/36p.* vs_opencl=[0-9]'
