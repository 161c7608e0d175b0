# Programs from GCC under `ferry run`, through the real libgomp. A script NAME.sh in OPENACC_TESTS runs
# as tests/openacc/NAME.test.
OPENACC_TESTS = tests/openacc/constructs.sh tests/openacc/gpu.sh tests/openacc/messages.sh \
	tests/openacc/profile.sh
openacc_programs = tests/openacc/library tests/openacc/queues tests/openacc/regions \
	tests/openacc/target
openacc_runs = $(OPENACC_TESTS:.sh=.test)
TESTS += $(openacc_runs)
CLEANFILES += $(openacc_runs) $(openacc_programs)
EXTRA_DIST += tests/openacc/common.sh tests/openacc/driver.h $(OPENACC_TESTS) \
	$(openacc_programs:=.c)

tests/openacc/library: OPENACC_FLAGS := $(filter-out -no-pie,$(OPENACC_FLAGS)) -shared -fPIC -Wl,-z,notext
# GCC warns of every `serial` region.
tests/openacc/regions: OPENACC_FLAGS += -foffload-options=-w
tests/openacc/target: OPENACC_FLAGS = $(GCC_OFFLOAD_FLAGS)
$(openacc_programs): %: %.c tests/openacc/driver.h tests/openmp/cases.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(GCC_OFFLOAD_CC) $(OPENACC_FLAGS) -std=c11 -O1 -pthread -D_GNU_SOURCE \
		-I$(srcdir) -Wall -Wextra $(filter -Werror,$(WARNINGS)) -o $@ $<

# The programs take none of this build's flags. To use another build's, set OPENACC_BUILD to its folder.
OPENACC_BINARIES =
if HAVE_GCC_OFFLOAD
OPENACC_BUILD = $(abs_builddir)
OPENACC_BINARIES += $(openacc_programs)
endif
if HAVE_OPENACC_FORTRAN
OPENACC_BINARIES += $(OPENACC_EXAMPLES)
endif
AM_TESTS_ENVIRONMENT += export OPENACC_BUILD="$(OPENACC_BUILD)";
openacc-programs: $(OPENACC_BINARIES)
.PHONY: openacc-programs

$(openacc_runs): %.test: %.sh tools/ferry$(EXEEXT) $(standin_LTLIBRARIES) $(FAKE_DRIVERS) \
	tests/support/probe$(EXEEXT) $(OPENACC_BINARIES)
	$(AM_V_at)$(MKDIR_P) $(@D) && printf '#!/bin/sh\nexec "%s"\n' '$<' >$@ && chmod +x $@

check_PROGRAMS += tests/openacc/search
tests_openacc_search_SOURCES = tests/openacc/search.c frontends/gcc/search.c
tests_openacc_search_CFLAGS = $(AM_CFLAGS)
tests_openacc_search_LDADD = $(TEST_SUPPORT) libferry.la
tests_openacc_search_LDFLAGS = -no-install
TESTS += tests/openacc/search
