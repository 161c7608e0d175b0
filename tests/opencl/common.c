/* What the OpenCL backend's tests share. */
#include "tests/opencl/common.h"

#include <string.h>

struct built build(const char *source, const char *name, const ferry_program_options *options)
{
    struct built built;
    ASSERT_OK(ferry_program_create(source, options, &built.program));
    ASSERT_OK(ferry_program_kernel(built.program, name, &built.kernel));
    return built;
}

struct built build_add(void)
{
    return build("FERRY_KERNEL(add, index(i), inout(int, x), value(int, term)) { x[i] += term; }",
                 "add", NULL);
}

const ferry_device_info *device_info(void)
{
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(NULL, &info));
    return info;
}

void require_pocl(void)
{
    const char *model = device_info()->model;
    if (strncmp(model, "pthread-", 8) != 0 && strncmp(model, "cpu-", 4) != 0)
        test_skip("the device is not PoCL's");
}
