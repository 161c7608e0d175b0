# Fake drivers, which LD_LIBRARY_PATH puts in place of the real ones. Nothing installs them; the
# -rpath only makes libtool build shared libraries.
FAKE_LDFLAGS = -rpath /nowhere -shared -pthread -Wl,-z,nodelete -Wl,-Bsymbolic
FAKE_DRIVERS = tests/fake/libcuda.la tests/fake/libnvrtc.la tests/fake/libOpenCL.la
check_LTLIBRARIES += $(FAKE_DRIVERS)

tests_fake_libcuda_la_SOURCES = tests/fake/fake.h tests/fake/fake.c tests/fake/cuda/driver.h \
	tests/fake/cuda/entry.h tests/fake/cuda/builtin.c tests/fake/cuda/capture.c \
	tests/fake/cuda/context.c \
	tests/fake/cuda/graph.c tests/fake/cuda/kernel.c tests/fake/cuda/link.c \
	tests/fake/cuda/memory.c tests/fake/cuda/stream.c
tests_fake_libcuda_la_LDFLAGS = $(FAKE_LDFLAGS) -version-info 1

tests_fake_libnvrtc_la_SOURCES = tests/fake/fake.c tests/fake/cuda/nvrtc.c
tests_fake_libnvrtc_la_LDFLAGS = $(FAKE_LDFLAGS) -version-info 12
tests/fake/cuda/nvrtc.lo: tests/fake/cuda/entry.h.inc tests/fake/cuda/shim.h.inc
tests/fake/cuda/nvrtc.lo: AM_CPPFLAGS += -DFAKE_CXX='"$(CXX)"'
CLEANFILES += tests/fake/cuda/entry.h.inc tests/fake/cuda/shim.h.inc
EXTRA_DIST += tests/fake/cuda/shim.h

tests_fake_libOpenCL_la_SOURCES = tests/fake/fake.c tests/fake/opencl/layer.h \
	tests/fake/opencl/disguise.c tests/fake/opencl/hold.c tests/fake/opencl/layer.c
# Its file must not have the name of the real one, which it loads.
tests_fake_libOpenCL_la_LDFLAGS = $(FAKE_LDFLAGS) -version-info 1:99

check_PROGRAMS += tests/fake/drivers
tests_fake_drivers_SOURCES = tests/fake/control.h tests/fake/choice.c tests/fake/faults.c \
	tests/fake/foreign.c tests/fake/latitude.c
tests_fake_drivers_LDADD = $(TEST_SUPPORT) libferry.la
tests_fake_drivers_LDFLAGS = -no-install

# PROGRAM.fake-MACHINE.test runs a program on one of the machines of with.sh.
FAKE_RUNS = tests/fake/drivers.fake-cuda.test \
	tests/conformance/conformance.fake-cuda.test \
	tests/conformance/conformance.fake-opencl-gpu.test \
	tests/language/language.fake-cuda.test \
	tests/cuda/device.fake-cuda.test \
	tests/model/model.fake-two-gpus.test \
	tests/model/model.fake-opencl.test \
	tests/unit/sweeps.fake-cuda.test \
	tests/unit/sweeps.fake-opencl-gpu.test
TESTS += $(FAKE_RUNS)
CLEANFILES += $(FAKE_RUNS)
EXTRA_DIST += tests/fake/with.sh

write_fake_run = printf '\#!/bin/sh\n%s exec "%s" . %s "%s" %s\n' '$(FAKE_SETTINGS)' \
	'$(abs_top_srcdir)/tests/fake/with.sh' $(1) '$<' '$(FAKE_ARGUMENTS)' >$@ && chmod +x $@
%.fake-cuda.test: % $(FAKE_DRIVERS)
	$(AM_V_at)$(call write_fake_run,cuda)
%.fake-two-gpus.test: % $(FAKE_DRIVERS)
	$(AM_V_at)$(call write_fake_run,two-gpus)
%.fake-opencl.test: % $(FAKE_DRIVERS)
	$(AM_V_at)$(call write_fake_run,opencl)
%.fake-opencl-gpu.test: % $(FAKE_DRIVERS)
	$(AM_V_at)$(call write_fake_run,opencl-gpu)

# The fake GPU takes too long over billions of threads, runs no PTX, and spins too fast for a test
# that counts on the link.
tests/language/language.fake-cuda.test: FAKE_ARGUMENTS = -ptx -see_each_others_flags
tests/cuda/device.fake-cuda.test: FAKE_ARGUMENTS = stand_in/ bursts/ capture/ fault/ regions/ \
	green_stream a_host_call_may -ptx
tests/conformance/conformance.fake-cuda.test: FAKE_ARGUMENTS = -at_full_size -may_exceed_a_grid
tests/conformance/conformance.fake-opencl-gpu.test: FAKE_ARGUMENTS = -at_full_size
tests/unit/sweeps.fake-opencl-gpu.test: FAKE_SETTINGS = SWEEP_STEP=$${SWEEP_STEP-7}
