#!/bin/sh
# Usage: manual_page_test.sh CLFERRY PAGE
# The manual page has the commands and options of --help and the settings of the manual, and no others.
. "$(dirname "$0")/../../tools/tests/expect.sh"
clferry=$1 page=$2

exits 0 groff -man -ww -Tascii -P-cbou -rLL=200n "$page"
omits 'warning'
cp "$work/out" "$work/page"

# under HEADING: the tags of the paragraphs in that section or subsection of the page.
under() {
  sed 's/\\-/-/g' "$page" | awk -v wanted="$1" '
    /^\.S[HS] / { inside = substr($0, 5) == wanted }
    inside && tagged { print }
    { tagged = $0 == ".TP" }'
}
options() { grep -Eo -e '(^| )--?[a-z][a-z0-9-]*' | tr -d ' ' | sort; }
options_in_help() { "$clferry" "$@" --help | grep -Eo -e '^  (-. \[ )?--[a-z0-9-]+' | options; }
usage_of() { "$clferry" "$@" --help | sed -n 's/^Usage: //p'; }

# same WANTED FOUND
same() {
  printf '%s\n' "${1:?}" >"$work/wanted"
  printf '%s\n' "$2" >"$work/found"
  exits 0 diff "$work/wanted" "$work/found"
}

commands=$("$clferry" --help | sed -En 's/^  ([a-z0-9]+)  .*/\1/p' | sort)
same "$commands" "$(awk '$1 == ".SS" { print $3 }' "$page" | sort)"
same "$(options_in_help)" "$(under OPTIONS | options)"
for command in "" $commands; do
  usage=$(usage_of ${command:+"$command"})
  exits 0 grep -F -e "$usage" "$work/page"
  same "$(options_in_help ${command:+"$command"})" "$({ under OPTIONS && under "$usage"; } | options)"
done

same "$(sed -En 's/^\| `(CLFERRY_[A-Z_]+)` .*/\1/p' "$(dirname "$0")/../settings.md" | sort -u)" \
  "$(under ENVIRONMENT | cut -d ' ' -f 2 | sort)"
