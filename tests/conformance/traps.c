/* Programs that trap on floating-point exceptions, as Fortran's -ffpe-trap makes them. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#include "tests/conformance/common.h"

static void trap(void)
{
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
}

TEST_ALONE(a_first_timestamp_does_not_trap)
{
    trap();
    double seconds = 0;
    ASSERT_OK(ferry_timestamp(FERRY_SYNC, &seconds));
    ASSERT(seconds > 0);
}

TEST_ALONE(converting_an_argument_does_not_trap)
{
    ferry_program *program;
    ferry_kernel *keep;
    ASSERT_OK(ferry_program_create("FERRY_KERNEL(keep, index(i), value(int32_t, whole), "
                                   "value(float, real), out(float, kept)) { *kept = real; }",
                                   NULL, &program));
    ASSERT_OK(ferry_program_kernel(program, "keep", &keep));
    trap();
    float kept = 1;
    const ferry_span span = FERRY_ARRAY(&kept, 1);
    const ferry_range one = ferry_range1(0, 1);
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, keep, one, (double)NAN, 0, span), FERRY_ERROR_ARGUMENT,
                 "does not fit in int32_t");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, keep, one, 0, 1e39, span), FERRY_ERROR_ARGUMENT,
                 "does not fit in float");
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, keep, one, 0, 1e-60, span));
    ASSERT(kept == 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, keep, one, 0, (double)NAN, span));
    ASSERT(isnan(kept));
    ferry_program_release(program);
}

TEST_ALONE(a_size_of_many_digits_does_not_trap)
{
    char size[512];
    ferry_device *device;
    trap();
    snprintf(size, sizeof size, "1%0400d", 0);
    setenv("FERRY_DEVICE_MEMORY", size, 1);
    ASSERT_FAILS(ferry_device_current(&device), FERRY_ERROR_SETTING, "FERRY_DEVICE_MEMORY");
    snprintf(size, sizeof size, "1.%0400dG", 1);
    setenv("FERRY_DEVICE_MEMORY", size, 1);
    ASSERT_OK(ferry_device_current(&device));
}
