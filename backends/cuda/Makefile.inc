libferry_internal_la_SOURCES += \
	backends/cuda/api.h \
	backends/cuda/backend.c \
	backends/cuda/binary.c backends/cuda/binary.h \
	backends/cuda/builtin.c \
	backends/cuda/burst.c backends/cuda/burst.h \
	backends/cuda/chain.c backends/cuda/chain.h \
	backends/cuda/command.c \
	backends/cuda/compile.c \
	backends/cuda/device.c \
	backends/cuda/driver.c backends/cuda/driver.h \
	backends/cuda/geometry.c backends/cuda/geometry.h \
	backends/cuda/graph.c \
	backends/cuda/image.c \
	backends/cuda/launch.c \
	backends/cuda/memory.c \
	backends/cuda/module.c \
	backends/cuda/nvrtc.c backends/cuda/nvrtc.h \
	backends/cuda/objects.h \
	backends/cuda/partition.c \
	backends/cuda/plan.h \
	backends/cuda/region.c \
	backends/cuda/stream.c \
	backends/cuda/timer.c

# The prelude, which the library carries as text.
CUDA_PRELUDE_TEXTS = \
	backends/cuda/dialect.h.inc backends/cuda/library.h.inc backends/cuda/plan.h.inc \
	backends/cuda/standard.h.inc backends/cuda/bins.h.inc
EXTRA_DIST += backends/cuda/dialect.h backends/cuda/library.h backends/cuda/standard.h \
	backends/cuda/bins.h
BUILT_SOURCES += $(CUDA_PRELUDE_TEXTS)
CLEANFILES += $(CUDA_PRELUDE_TEXTS)
