#!/bin/sh
# Each folder of core/src includes only itself and the folders before it in this list.
# usage: layers_test.sh SOURCE_FOLDER
set -eu
cd "$1"
layers="base plan device memory work copy compute stream api"

[ "$(echo "$layers" | tr ' ' '\n' | sort)" = "$(printf '%s\n' * | sort)" ] || {
  echo "core/src must hold exactly these folders: $layers" >&2
  exit 1
}
allowed=clferry
status=0
for layer in $layers; do
  allowed="$allowed|$layer"
  if grep -rn '^#include "' "$layer" | grep -vE "#include \"($allowed)/"; then
    echo "$layer/ may include only $allowed" >&2
    status=1
  fi
done
exit $status
