libferry_internal_la_SOURCES += \
	backends/cpu/backend.c \
	backends/cpu/copy.c \
	backends/cpu/device.c backends/cpu/device.h \
	backends/cpu/drive.c \
	backends/cpu/job.c backends/cpu/job.h \
	backends/cpu/launch.c backends/cpu/launch.h \
	backends/cpu/layout.c backends/cpu/layout.h \
	backends/cpu/memory.c backends/cpu/memory.h \
	backends/cpu/spare.c \
	backends/cpu/spin.h \
	backends/cpu/stream.c backends/cpu/stream.h \
	backends/cpu/wait.c \
	backends/cpu/worker.c backends/cpu/worker.h
