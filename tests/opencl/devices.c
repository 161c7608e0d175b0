/* Devices that are poorer or other than the one at hand, made by changing its record. */
#include "backends/opencl/device.h"
#include "tests/opencl/common.h"

static backend_device *first_record(void)
{
    device_info();
    backend_device *device = NULL;
    ASSERT_OK(opencl_device_or_first(&device));
    return device;
}

TEST_ALONE(a_device_without_doubles_runs_floats_and_names_the_lack)
{
    first_record()->info.has_double = false;
    struct built root = build("FERRY_KERNEL(root, index(i), reduce_max(float, most))"
                              "{ *most = ferry_max(*most, sqrt(i)); }",
                              "root", NULL);
    float most = 0;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, root.kernel, ferry_range1(0, 82), &most));
    ASSERT(most == 9);
    ferry_program_release(root.program);

    ferry_program *program;
    ferry_kernel *kernel;
    ASSERT_OK(ferry_program_create(
        "FERRY_KERNEL(wide, index(i), out(float, x)) { double y = i; x[i] = y; }", NULL, &program));
    ASSERT_FAILS(ferry_program_kernel(program, "wide", &kernel), FERRY_ERROR_UNSUPPORTED,
                 "uses double", "use float");
    ferry_program_release(program);
}

TEST_ALONE(arguments_past_the_devices_limit_are_refused)
{
    static const char source[] =
        "typedef struct { int x[200]; } fits;"
        "typedef struct { int x[250]; } too_large;"
        "FERRY_KERNEL(small, index(i), value(fits, v), out(int, y)) { y[i] = v.x[199]; }"
        "FERRY_KERNEL(large, index(i), value(too_large, v), out(int, y)) { y[i] = v.x[0]; }";
    first_record()->argument_bytes = 1024;
    struct built small = build(source, "small", NULL);
    ferry_kernel *large;
    ASSERT_FAILS(ferry_program_kernel(small.program, "large", &large), FERRY_ERROR_LIMIT, "large",
                 "1024");

    const struct {
        int x[200];
    } value = {.x[199] = 7};
    int y = 0;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, small.kernel, ferry_range1(0, 1), FERRY_VALUE(value),
                           FERRY_ARRAY(&y, 1)));
    ck_assert_int_eq(y, 7);
    ferry_program_release(small.program);
}

TEST_ALONE(shared_virtual_memory_is_pinned_and_used_in_place)
{
    backend_device *device = first_record();
    cl_ulong abilities = 0;
    cl.GetDeviceInfo(device->id, OPENCL_DEVICE_SVM_CAPABILITIES, sizeof abilities, &abilities,
                     NULL);
    if (!(abilities & OPENCL_DEVICE_SVM_FINE_GRAIN_BUFFER))
        test_skip("the device has no fine-grained SVM");
    device->pinning = PINNING_SVM;

    struct built add = build_add();
    int *x;
    ASSERT_OK(ferry_pinned_create(NULL, 2 * sizeof *x, (void **)&x));
    x[0] = 1;
    x[1] = 2;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, add.kernel, ferry_range1(0, 1),
                           ferry_in_place(FERRY_ARRAY(x + 1, 1)), 5));
    ASSERT(x[0] == 1 && x[1] == 7);
    ferry_pinned_release(x);
    ferry_program_release(add.program);
    ASSERT_OK(ferry_device_trim(NULL));
}

TEST_ALONE(memory_that_the_device_lacks_is_refused_at_once)
{
    first_record()->info.memory_bytes = 48 << 20;
    ferry_buffer *first;
    ferry_buffer *second;
    ASSERT_OK(ferry_buffer_create(NULL, 32 << 20, &first));
    ASSERT_FAILS(ferry_buffer_create(NULL, 32 << 20, &second), FERRY_ERROR_MEMORY, "no room");
    ferry_buffer_release(first);
    ASSERT_OK(ferry_buffer_create(NULL, 32 << 20, &second));
    ferry_buffer_release(second);
}

/* PoCL's programs are cached as text, so only this takes it through the route of other drivers. */
TEST_ALONE(a_program_runs_from_its_binary)
{
    first_record()->is_pocl = false;
    struct built seven =
        build("FERRY_KERNEL(seven, index(i), out(int, x)) { x[i] = 7; }", "seven", NULL);
    int x = 0;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, seven.kernel, ferry_range1(0, 1), FERRY_ARRAY(&x, 1)));
    ck_assert_int_eq(x, 7);
    ferry_program_release(seven.program);
}
