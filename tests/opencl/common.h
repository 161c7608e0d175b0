/* What the OpenCL backend's tests share. */
#ifndef TESTS_OPENCL_COMMON_H
#define TESTS_OPENCL_COMMON_H

#include "tests/support/test.h"

struct built {
    ferry_program *program;
    ferry_kernel *kernel;
};

/* Builds one kernel. The caller releases the program. */
struct built build(const char *source, const char *name, const ferry_program_options *options);

/* The kernel add(inout(int, x), value(int, term)). */
struct built build_add(void);

const ferry_device_info *device_info(void);

/* Skips the test unless the device is PoCL's CPU. */
void require_pocl(void);

#endif
