#!/bin/sh
# Every ```c block of the README and the tutorial is a whole program that builds and runs. If an
# ```output block follows it, the program prints exactly that.
. "$top_srcdir/tests/examples/common.sh"
require_device

extract() {
    awk -v stem="$scratch/$(basename "$1" .md)-line-" '
        /^```c *$/      { name = stem NR; file = name ".c"; next }
        /^```output *$/ { file = name ".output"; next }
        /^```/          { file = ""; next }
        file != ""      { print >file }' "$top_srcdir/$1"
}

builds_and_runs() {
    # shellcheck disable=SC2086
    $TEST_CC -std=c11 -Wall -Wextra -Werror -Wno-unknown-pragmas -I"$top_srcdir/include" "$1.c" \
        -o "$1" -L"$top_builddir/.libs" -Wl,-rpath,"$top_builddir/.libs" -lferry -lm -pthread &&
        timeout 300 "$1" >"$1.printed" &&
        { [ ! -f "$1.output" ] || diff "$1.output" "$1.printed"; }
}

check "the tutorial can be read" extract docs/tutorial.md
if [ -f "$top_srcdir/README.md" ]; then
    check "the README can be read" extract README.md
else
    skip "the README can be read" "there is none"
fi
for source in "$scratch"/*.c; do
    check "the program at $(basename "$source" .c) runs" builds_and_runs "${source%.c}"
done
finish
