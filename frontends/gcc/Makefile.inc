# Ferry's plugin for GCC's libgomp.
standin_LTLIBRARIES += frontends/gcc/libgomp-plugin-nvptx.so.1.la
frontends_gcc_libgomp_plugin_nvptx_so_1_la_SOURCES = \
	frontends/gcc/abi.h \
	frontends/gcc/construct.c frontends/gcc/construct.h \
	frontends/gcc/geometry.c frontends/gcc/geometry.h \
	frontends/gcc/gpu.c frontends/gcc/gpu.h \
	frontends/gcc/image.c frontends/gcc/image.h \
	frontends/gcc/launch.c \
	frontends/gcc/libgomp.c frontends/gcc/libgomp.h \
	frontends/gcc/memory.c \
	frontends/gcc/packet.c frontends/gcc/packet.h \
	frontends/gcc/plugin.c \
	frontends/gcc/registry.c frontends/gcc/registry.h \
	frontends/gcc/search.c frontends/gcc/search.h \
	frontends/gcc/stacks.c frontends/gcc/stacks.h \
	frontends/gcc/stream.c frontends/gcc/stream.h \
	frontends/gcc/tool.c frontends/gcc/tool.h
frontends_gcc_libgomp_plugin_nvptx_so_1_la_LIBADD = $(front_end_libraries)
frontends_gcc_libgomp_plugin_nvptx_so_1_la_LDFLAGS = $(front_end_flags) \
	-Wl,--version-script=$(srcdir)/frontends/gcc/exports.map
EXTRA_DIST += frontends/gcc/exports.map
