/* Finding, describing and choosing devices, and error messages. */
#include <ctype.h>
#include <stdio.h>

#include "tests/conformance/common.h"

static ferry_device *current(void)
{
    ferry_device *device;
    ASSERT_OK(ferry_device_current(&device));
    return device;
}

static ferry_device *find(const char *name)
{
    ferry_device *device;
    ASSERT_OK(ferry_device_find(name, &device));
    return device;
}

TEST(the_backend_is_the_one_asked_for)
{
    const char *asked = getenv("FERRY_BACKEND");
    if (asked == NULL)
        test_skip("FERRY_BACKEND is unset");
    ck_assert_str_eq(device_info()->backend, asked);
}

TEST(the_version_matches_the_header)
{
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", FERRY_VERSION_MAJOR, FERRY_VERSION_MINOR,
             FERRY_VERSION_PATCH);
    ck_assert_str_eq(ferry_version(), version);
}

TEST(a_device_describes_itself)
{
    const ferry_device_info *info = device_info();
    const size_t length = strlen(info->backend);
    ASSERT(strncmp(info->name, info->backend, length) == 0 && info->name[length] == ':');
    ASSERT(info->model[0] != '\0');
    ASSERT(info->parent == NULL);
    ASSERT(info->cores >= 1 && info->max_lanes >= 1 && info->shared_bytes >= 16 * KIB);
    ASSERT(info->largest_buffer_bytes > 0 && info->largest_buffer_bytes <= info->memory_bytes);
    if (backend_is("cpu"))
        ASSERT(!info->is_gpu && info->cpus != NULL && info->cpu_count >= info->cores);
    if (backend_is("cuda"))
        ASSERT(info->is_gpu && info->has_double && info->cpu_count == 0);
}

TEST(every_listed_device_is_found_by_its_name)
{
    ferry_device *devices[64];
    int count;
    ASSERT_OK(ferry_device_list(devices, 64, &count));
    int matches = 0;
    for (int i = 0; i < count; i++) {
        const ferry_device_info *info;
        ASSERT_OK(ferry_device_describe(devices[i], &info));
        ASSERT(find(info->name) == devices[i]);
        matches += devices[i] == current() || devices[i] == find("cpu");
    }
    ck_assert_int_eq(matches, backend_is("cpu") ? 1 : 2);
}

TEST(a_list_stops_at_its_capacity)
{
    ferry_device *devices[2] = {NULL, NULL};
    int counted;
    int listed;
    ASSERT_OK(ferry_device_list(NULL, 0, &counted));
    ASSERT_OK(ferry_device_list(devices, 1, &listed));
    ASSERT(counted >= 1 && listed == counted);
    ASSERT(devices[0] != NULL && devices[1] == NULL);
}

TEST(a_name_may_have_any_case_and_spaces)
{
    char name[64];
    snprintf(name, sizeof name, "  %s : %s ", device_info()->backend,
             strchr(device_info()->name, ':') + 1);
    for (char *letter = name; *letter != '\0'; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    ASSERT(find(name) == current());
}

TEST(a_device_is_found_by_part_of_its_model)
{
    char name[256];
    snprintf(name, sizeof name, "%s:%s", device_info()->backend, device_info()->model + 1);
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(find(name), &info));
    ck_assert_str_eq(info->model, device_info()->model);
}

TEST(an_unknown_name_is_refused_and_quoted)
{
    ferry_device *device = NULL;
    ASSERT_FAILS(ferry_device_find("vulkan", &device), FERRY_ERROR_NOT_FOUND, "vulkan", "cuda",
                 "opencl", "cpu");
    const char *const choices[] = {"99", "abacus", "4294967296", "99999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s:%s", device_info()->backend, choices[i]);
        ASSERT_FAILS(ferry_device_find(name, &device), FERRY_ERROR_NOT_FOUND, choices[i]);
    }
    ASSERT(device == NULL);
}

TEST(a_name_is_not_a_format_and_may_be_long)
{
    ferry_device *device;
    ASSERT_FAILS(ferry_device_find("%s%n", &device), FERRY_ERROR_NOT_FOUND, "%s%n");
    char *name = allocate(MIB);
    memset(name, 'x', MIB - 1);
    ASSERT_FAILS(ferry_device_find(name, &device), FERRY_ERROR_NOT_FOUND, "xxx");
    free(name);
}

TEST(releasing_a_whole_device_does_nothing)
{
    ferry_device_release(current());
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("nothing"), ALL));
}

static void fail_elsewhere(int index, void *context)
{
    (void)index;
    ferry_device *device;
    ASSERT_FAILS(ferry_device_find(context, &device), FERRY_ERROR_NOT_FOUND, (char *)context);
}

TEST(a_message_lasts_until_its_own_thread_fails_again)
{
    char first[] = "first";
    char second[] = "second";
    fail_elsewhere(0, first);
    run_threads(1, fail_elsewhere, second);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("nothing"), ALL));
    ASSERT(strstr(ferry_error_message(), first) != NULL);
}
