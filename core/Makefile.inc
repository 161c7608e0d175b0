libferry_internal_la_SOURCES += \
	core/clock.h \
	core/device.h \
	core/error.c core/error.h \
	core/heap.c core/heap.h core/heap_helpers.c \
	core/process.c core/process.h \
	core/program.h \
	core/settings.c core/settings.h \
	core/thread.c core/thread.h
