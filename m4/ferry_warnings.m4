# The compiler's strict warnings, as errors with --enable-werror.
AC_DEFUN([FERRY_WARNINGS], [
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
  WARNINGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla"
  AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
  AC_SUBST([WARNINGS])
  AC_SUBST([C_WARNINGS], ["$WARNINGS -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings"])
])
