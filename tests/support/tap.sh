# TAP for shell tests. `make check` exports top_srcdir and top_builddir. A test script is:
#
#   #!/bin/sh
#   . "$top_srcdir/tests/support/tap.sh"
#   require_device
#   check "jacobi converges" "$top_builddir/examples/jacobi" 256
#   finish
#
# $scratch is an empty folder that is removed at exit.

tap_count=0
tap_failed=0
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch" "$scratch.log"' EXIT

# check NAME COMMAND...: passes if the command or function succeeds. Its output shows on failure.
check() {
    tap_name=$1
    shift
    tap_count=$((tap_count + 1))
    if ("$@") >"$scratch.log" 2>&1; then
        printf 'ok %d - %s\n' "$tap_count" "$tap_name"
    else
        tap_failed=1
        printf 'not ok %d - %s\n' "$tap_count" "$tap_name"
        awk '{ print "# " $0 }' "$scratch.log"
    fi
}

# skip NAME REASON
skip() {
    tap_count=$((tap_count + 1))
    printf 'ok %d - %s # SKIP %s\n' "$tap_count" "$1" "$2"
}

# skip_all REASON: ends a script that has checked nothing yet.
skip_all() {
    printf '1..0 # SKIP %s\n' "$1"
    exit 0
}

# Skips the script if FERRY_BACKEND has no device.
require_device() {
    tap_absence=$("$top_builddir/tests/support/probe") || exit 1
    [ -z "$tap_absence" ] || skip_all "$tap_absence"
}

finish() {
    echo "1..$tap_count"
    exit "$tap_failed"
}
