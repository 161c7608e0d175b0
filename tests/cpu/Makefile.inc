check_PROGRAMS += tests/cpu/cpu
CPU_TESTS += tests/cpu/cpu
tests_cpu_cpu_SOURCES = tests/cpu/hook.c tests/cpu/hook.h tests/cpu/layout.c tests/cpu/memory.c \
	tests/cpu/placement.c tests/cpu/sharing.c
tests_cpu_cpu_CFLAGS = $(AM_CFLAGS) $(HWLOC_CFLAGS)
tests_cpu_cpu_LDADD = $(TEST_SUPPORT) libferry-internal.la -lm
tests_cpu_cpu_LDFLAGS = -no-install
