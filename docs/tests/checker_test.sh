#!/bin/sh
# Usage: checker_test.sh PYTHON
# No code block and no broken link slips past manual.py.
. "$(dirname "$0")/../../tools/tests/expect.sh"
python=$1
echo 'stage make all' >"$work/ci"

# checking STATUS PAGE
checking() {
  printf '# A title\n\n%b\n' "$2" >"$work/page.md"
  exits "$1" "$python" "$(dirname "$0")/manual.py" check "$work/ci" "$work/page.md"
}

checking 0 '```sh ci\nmake all  # builds\n```\n[Up](page.md#a-title)'
prints '^1 code blocks'
checking 1 '```sh ci\nmake\n```'
prints "^page.md:4: CI does not run 'make'"
for block in '```\ncode\n```' '```console\n$ ls\n```' '- Item\n  ~~~rust\n  code\n  ~~~'; do
  checking 1 "$block"
  prints 'no test checks'
done
for command in '$ ls' 'bin/program' 'clferry run x'; do
  checking 1 "~~~text\n$command\n~~~"
  prints "commands are 'sh'"
done
for block in '    code' '```cpp\ncode'; do
  checking 1 "$block"
  prints 'no test sees it'
done
checking 1 '```cpp program\none\n```\n```cpp program\ntwo\n```'
prints 'only one'
for link in other.md '#other'; do
  checking 1 "[Away]($link)"
  prints 'leads nowhere'
done
