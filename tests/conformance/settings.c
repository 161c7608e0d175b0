/* Settings from the environment, and rule 14. */
#include <ctype.h>
#include <stdio.h>

#include "tests/conformance/common.h"

TEST_ALONE(the_backend_and_device_may_have_any_case_and_spaces)
{
    char backend[16];
    char typed[32];
    const char *asked = getenv("FERRY_BACKEND");
    snprintf(backend, sizeof backend, "%s", asked != NULL ? asked : "cpu");
    snprintf(typed, sizeof typed, " \t%c%s \r", toupper((unsigned char)backend[0]), backend + 1);
    setenv("FERRY_BACKEND", typed, 1);
    setenv("FERRY_DEVICE", " 0 ", 1);
    snprintf(typed, sizeof typed, "%s:0", backend);
    ck_assert_str_eq(device_info()->name, typed);
}

TEST_ALONE(an_empty_setting_is_unset)
{
    setenv("FERRY_BACKEND", "'CPU'", 1);
    const char *const names[] = {"FERRY_DEVICE",         "FERRY_PARTITIONS", "FERRY_DEVICE_MEMORY",
                                 "FERRY_STAGING_MEMORY", "FERRY_CPU_CORES",  "FERRY_CHECK"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        setenv(names[i], i % 2 == 0 ? "" : "  ", 1);
    ck_assert_str_eq(device_info()->name, "cpu:0");
}

TEST_ALONE(a_bad_value_is_named_with_its_setting)
{
    static const char *const cases[][2] = {
        {"FERRY_PARTITIONS", "0"},          {"FERRY_PARTITIONS", "-2"},
        {"FERRY_PARTITIONS", "two"},        {"FERRY_PARTITIONS", "2.5"},
        {"FERRY_PARTITIONS", "4294967298"}, {"FERRY_DEVICE_MEMORY", "lots"},
        {"FERRY_DEVICE_MEMORY", "-1G"},     {"FERRY_DEVICE_MEMORY", "99999999999999T"},
        {"FERRY_STAGING_MEMORY", "1,5G"},   {"FERRY_STAGING_THREADS", "0"},
        {"FERRY_CACHE_SIZE", "12Q"},        {"FERRY_CHECK", "maybe"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv(cases[i][0], cases[i][1], 1);
        ferry_buffer *buffer;
        ASSERT_FAILS(ferry_buffer_create(NULL, 8, &buffer), FERRY_ERROR_SETTING, cases[i][0],
                     cases[i][1]);
        unsetenv(cases[i][0]);
    }
}

TEST_ALONE(an_unknown_backend_is_an_error_every_time)
{
    setenv("FERRY_BACKEND", "cdua", 1);
    ferry_device *device;
    ASSERT_FAILS(ferry_device_current(&device), FERRY_ERROR_NOT_FOUND, "FERRY_BACKEND", "cdua");
    ASSERT_FAILS(ferry_queue_wait(FERRY_SYNC), FERRY_ERROR_NOT_FOUND, "FERRY_BACKEND", "cdua");
}

TEST_EACH_ALONE(an_unknown_device_is_an_error, 2)
{
    const char *choice = variant == 0 ? "57" : "abacus";
    setenv("FERRY_BACKEND", "cpu", 1);
    setenv("FERRY_DEVICE", choice, 1);
    ferry_device *device;
    ASSERT_FAILS(ferry_device_current(&device), FERRY_ERROR_NOT_FOUND, "FERRY_DEVICE", choice);
}

static void hide_drivers(void)
{
    unsetenv("FERRY_DEVICE");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    setenv("OCL_ICD_VENDORS", "/nonexistent/", 1);
    unsetenv("OCL_ICD_FILENAMES");
}

TEST_EACH_ALONE(a_missing_backend_does_not_fall_back, 2)
{
    const char *backend = variant == 0 ? "cuda" : "opencl";
    hide_drivers();
    setenv("FERRY_BACKEND", backend, 1);
    ferry_device *device;
    const ferry_status status = ferry_device_current(&device);
    ASSERT(status == FERRY_ERROR_UNAVAILABLE || status == FERRY_ERROR_NOT_FOUND);
    ferry_buffer *buffer;
    ASSERT_FAILS(ferry_buffer_create(NULL, 8, &buffer), (int)status, backend);

    ASSERT_OK(ferry_device_find("cpu", &device));
    ASSERT_OK(ferry_device_use(device));
    release_array(new_array(BUFFER, N, 0));
}

TEST_ALONE(with_no_driver_the_default_is_the_cpu)
{
    hide_drivers();
    unsetenv("FERRY_BACKEND");
    ASSERT(backend_is("cpu"));
}

TEST_ALONE(the_default_is_the_first_gpu_or_else_the_cpu)
{
    unsetenv("FERRY_BACKEND");
    unsetenv("FERRY_DEVICE");
    const ferry_device_info *chosen = device_info();
    ferry_device *devices[64];
    int count;
    ASSERT_OK(ferry_device_list(devices, 64, &count));
    const char *expected = "cpu";
    for (int i = 0; i < count && strcmp(expected, "cuda") != 0; i++) {
        const ferry_device_info *info;
        ASSERT_OK(ferry_device_describe(devices[i], &info));
        if (info->is_gpu)
            expected = info->backend;
    }
    ck_assert_str_eq(chosen->backend, expected);
}

TEST_ALONE(the_memory_setting_caps_the_device)
{
    setenv("FERRY_DEVICE_MEMORY", " 8 mib", 1);
    ferry_buffer *buffer;
    ASSERT_FAILS(ferry_buffer_create(NULL, 9 * MIB, &buffer), FERRY_ERROR_MEMORY, "budget");
    ASSERT_OK(ferry_buffer_create(NULL, 8 * MIB, &buffer));
    ferry_buffer_release(buffer);
}
