# Optional libraries of the examples and benchmarks.
AC_DEFUN([FERRY_LIBRARIES], [
  AC_OPENMP
])
