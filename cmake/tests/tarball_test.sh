#!/bin/sh
# The .tar.gz works from any folder. See installation.sh for the arguments.
# shellcheck source=cmake/tests/installation.sh
. "$(dirname "$0")/installation.sh"

pack TGZ
mkdir 'any folder'
exits 0 tar -xf packed/clferry-*.tar.gz -C 'any folder' --strip-components=1
works "$work/any folder"
