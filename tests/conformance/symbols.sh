#!/bin/sh
# Pins what libferry.so exports and needs. A released symbol never leaves symbols.txt.
. "$top_srcdir/tests/support/tap.sh"
library=$top_builddir/.libs/libferry.so

exports_match() {
    nm -D --defined-only "$library" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' |
        LC_ALL=C sort | diff "$top_srcdir/tests/conformance/symbols.txt" -
}

needs_no_driver() {
    objdump -p "$library" | grep NEEDED >"$scratch/needed" &&
        grep hwloc "$scratch/needed" &&
        ! grep -Ev 'lib(hwloc|c|m|dl|pthread|asan|ubsan|tsan)\.so|ld-linux|ld64' "$scratch/needed"
}

check "the exported symbols are those of symbols.txt" exports_match
check "hwloc is the one library that it needs" needs_no_driver
finish
