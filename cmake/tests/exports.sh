#!/bin/sh
# Usage: exports.sh check|update LIBRARY_DIR
# Holds the soname and the exported symbols of every library under a folder to the lists in exports/,
# or rewrites the lists.
set -eu
export LC_ALL=C
action=$1 folder=$2
lists=$(dirname "$0")/exports
found=$(mktemp -d)
trap 'rm -rf "$found"' EXIT

find "$folder" -type f -name '*.so*' | while read -r library; do
  name=${library##*/}
  {
    readelf -d "$library" | sed -n 's/.*(SONAME).*\[\(.*\)\]/soname \1/p'
    nm -D --defined-only --demangle "$library" | grep -v '^0* A ' | cut -d ' ' -f 3- |
      sed -e 's/std::__cxx11::basic_string<char, [^>]*>, [^>]*> >/std::string/g' \
        -e 's/std::basic_string_view<char, [^>]*> >/std::string_view/g' \
        -e 's/, 18446744073709551615ul>/>/g' | sort -u
  } >"$found/${name%%.so*}.txt"
done

if [ "$action" = update ]; then
  rm -f "$lists"/*.txt
  cp "$found"/* "$lists"
elif ! diff --new-file --unified=0 "$lists" "$found"; then
  echo "The exports have changed. A symbol that was released must stay. If the change is meant:"
  echo "  cmake --build build --target update_exports"
  exit 1
fi
