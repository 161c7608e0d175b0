# Every test prints TAP. To add a program (tests/support/test.h says how to write it):
#
#   check_PROGRAMS += tests/topic/name
#   tests_topic_name_SOURCES = tests/topic/one.c tests/topic/two.c
#   tests_topic_name_LDADD = $(TEST_SUPPORT) libferry.la    (libferry-internal.la for hidden symbols)
#   tests_topic_name_LDFLAGS = -no-install
#
# Then list it, or an executable script NAME.sh that is in EXTRA_DIST (see tests/support/tap.sh), in:
#
#   TESTS                                  to run once, with FERRY_BACKEND unset
#   BACKEND_TESTS                          to run once on each backend
#   CPU_TESTS, OPENCL_TESTS or CUDA_TESTS  to run on that backend
#
# `make check TESTS=tests/topic/name.cpu.test` runs one of them.
BACKEND_TESTS =
CPU_TESTS = $(BACKEND_TESTS)
OPENCL_TESTS = $(BACKEND_TESTS)
CUDA_TESTS = $(BACKEND_TESTS)
BACKEND_RUNS = $(CPU_TESTS:=.cpu.test) $(OPENCL_TESTS:=.opencl.test) $(CUDA_TESTS:=.cuda.test)
TESTS += $(BACKEND_RUNS)
CLEANFILES += $(BACKEND_RUNS)

write_backend_run = $(MKDIR_P) $(@D) && \
	printf '\#!/bin/sh\nFERRY_BACKEND=%s exec "%s"\n' $(1) '$<' >$@ && chmod +x $@
%.cpu.test: %
	$(AM_V_at)$(call write_backend_run,cpu)
%.opencl.test: %
	$(AM_V_at)$(call write_backend_run,opencl)
%.cuda.test: %
	$(AM_V_at)$(call write_backend_run,cuda)

TEST_EXTENSIONS = .test .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_DRIVER = $(LOG_DRIVER)

# The tests share kernel caches, and leave the user's alone.
TEST_CACHE = $(abs_builddir)/tests/cache
AM_TESTS_ENVIRONMENT = unset FERRY_BACKEND FERRY_DEVICE FERRY_PARTITIONS; \
	export FERRY_CACHE_DIR="$(TEST_CACHE)/ferry" POCL_CACHE_DIR="$(TEST_CACHE)/pocl" \
	CUDA_CACHE_PATH="$(TEST_CACHE)/cuda" \
	top_srcdir="$(abs_top_srcdir)" top_builddir="$(abs_top_builddir)";

clean-local: clean-test-cache
.PHONY: clean-test-cache
clean-test-cache:
	rm -rf tests/cache

TEST_SUPPORT = tests/support/libsupport.la
check_LTLIBRARIES += tests/support/libsupport.la
tests_support_libsupport_la_SOURCES = tests/support/test.h tests/support/runner.c \
	tests/support/expect.c tests/support/gate.h tests/support/gate.c
tests_support_libsupport_la_LIBADD = $(CHECK_LIBS)
AM_CPPFLAGS += $(CHECK_CFLAGS)
EXTRA_DIST += tests/support/tap.sh

check_PROGRAMS += tests/support/probe
tests_support_probe_LDADD = libferry.la
tests_support_probe_LDFLAGS = -no-install

include tests/conformance/Makefile.inc
include tests/language/Makefile.inc
include tests/cpu/Makefile.inc
include tests/cuda/Makefile.inc
include tests/opencl/Makefile.inc
include tests/examples/Makefile.inc
include tests/bindings/Makefile.inc
include tests/model/Makefile.inc
include tests/fake/Makefile.inc
include tests/observe/Makefile.inc
include tests/unit/Makefile.inc
