# Other languages and build systems.
AC_DEFUN([FERRY_BINDINGS], [])
