#!/bin/sh
# Usage: vulkan_filter_test.sh VULKAN_FILTER
. "$(dirname "$0")/../../../tools/tests/expect.sh"

follows_conventions "$1"
if "$1" --frames 1 --height 18 2>&1 | sed -n 's/^vulkan_filter: \(.*\(no NV12\|no Vulkan\).*\)/Skipped: \1./p' | grep .; then
  exit 77
fi
exits 0 "$1" --frames 10 --height 91
prints '^Path: +(zero-copy|on-device|staged) \(.+\)$'
prints '^10 frames of 160 x 90 are right'
