# What the tests need.
AC_DEFUN([FERRY_TESTS], [
  FERRY_SPARE_CORE_FOLDER
  AC_REQUIRE([AC_PROG_AWK])
  AC_REQUIRE_AUX_FILE([tap-driver.sh])
  PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
  AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
])

# Autoconf clears core dumps with "rm -f core ...". That fails on the core/ folder, noisily, and
# stops its last clean-up, which leaves files behind that fail "make distcheck".
AC_DEFUN([FERRY_SPARE_CORE_FOLDER], [m4_divert_text([DEFAULTS], [[
rm () {
  if test "$][1 $][2" = "-f core" && test -d core; then
    shift 2
    set -- -f "$][@"
  fi
  command rm "$][@"
}]])])
