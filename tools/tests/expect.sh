# shellcheck shell=sh
# Sourced by the tests that run a program as a person would. Each check prints its command, and the
# first that fails ends the test. $work is a folder that is removed at the end.

set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  printf 'FAILED: %s\n--- standard output\n' "$1"
  cat "$work/out"
  printf -- '--- standard error\n'
  cat "$work/err"
  exit 1
}

# exits STATUS COMMAND...: runs the command, and keeps its output in $work/out and $work/err.
exits() {
  wanted=$1
  shift
  printf '$ %s\n' "$*"
  status=0
  "$@" >"$work/out" 2>"$work/err" || status=$?
  [ "$status" -eq "$wanted" ] || fail "exit status $status, not $wanted"
}

# prints PATTERN, complains PATTERN: a line of the last standard output, or error, matches.
prints() { grep -Eq -e "$1" "$work/out" || fail "standard output lacks /$1/"; }
complains() { grep -Eq -e "$1" "$work/err" || fail "standard error lacks /$1/"; }

# omits PATTERN: no line of either matches.
omits() { ! grep -Eq -e "$1" "$work/out" "$work/err" || fail "the output has /$1/"; }

# follows_conventions COMMAND...: --help, --version, exit status 2 for a wrong call, closed streams.
follows_conventions() {
  exits 0 "$@" --help
  prints '^Usage: '
  exits 0 "$@" --version
  prints '^[a-z_-]+ [0-9]+\.[0-9]+\.[0-9]+$'
  exits 2 "$@" --no-such-option
  complains 'no-such-option'
  exits 2 sh -c '"$@" --no-such-option 2>&-' sh "$@"
  exits 1 sh -c '"$@" --help >&-' sh "$@"
  complains 'cannot write to standard output'
}

# takes_a_device COMMAND...: --device reaches the engine.
takes_a_device() {
  exits 1 "$@" --device no-such-device
  complains 'no-such-device'
}

# driver_has_fault CLFERRY PLATFORM FAULT: whether the default device is of that platform. If so, it
# prints the reason for a skip, with the driver's version.
driver_has_fault() {
  "$1" devices | sed -n '/(default)$/,/^ *Version/p' >"$work/device"
  grep -Fq "Platform  $2 (" "$work/device" &&
    echo "Skipped: $2 $(sed -n 's/.*, driver //p' "$work/device") $3."
}

# needs_acceleration CLFERRY: skips the test where the accelerator leaves everything to the driver.
needs_acceleration() {
  ! driver_has_fault "$1" rusticl 'has no pinned memory, so nothing is taken over' || exit 77
}
