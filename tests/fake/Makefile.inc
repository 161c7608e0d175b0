# Fake drivers, which LD_LIBRARY_PATH puts in place of the real ones. Nothing installs them; the
# -rpath only makes libtool build shared libraries.
FAKE_LDFLAGS = -rpath /nowhere -shared -pthread -Wl,-z,nodelete -Wl,-Bsymbolic
FAKE_DRIVERS = tests/fake/libcuda.la tests/fake/libnvrtc.la tests/fake/libOpenCL.la
check_LTLIBRARIES += $(FAKE_DRIVERS)

tests_fake_libcuda_la_SOURCES = tests/fake/fake.h tests/fake/fake.c tests/fake/cuda/driver.h \
	tests/fake/cuda/entry.h tests/fake/cuda/builtin.c tests/fake/cuda/context.c \
	tests/fake/cuda/graph.c tests/fake/cuda/kernel.c tests/fake/cuda/memory.c \
	tests/fake/cuda/stream.c
tests_fake_libcuda_la_LDFLAGS = $(FAKE_LDFLAGS) -version-info 1

tests_fake_libnvrtc_la_SOURCES = tests/fake/fake.c tests/fake/cuda/nvrtc.c
tests_fake_libnvrtc_la_LDFLAGS = $(FAKE_LDFLAGS) -version-info 12
tests/fake/cuda/nvrtc.lo: tests/fake/cuda/entry.h.inc tests/fake/cuda/shim.h.inc
tests/fake/cuda/nvrtc.lo: AM_CPPFLAGS += -DFAKE_CXX='"$(CXX)"'
CLEANFILES += tests/fake/cuda/entry.h.inc tests/fake/cuda/shim.h.inc
EXTRA_DIST += tests/fake/cuda/shim.h

tests_fake_libOpenCL_la_SOURCES = tests/fake/fake.c tests/fake/opencl/layer.h \
	tests/fake/opencl/disguise.c tests/fake/opencl/hold.c tests/fake/opencl/layer.c
tests_fake_libOpenCL_la_LDFLAGS = $(FAKE_LDFLAGS) -version-info 1
