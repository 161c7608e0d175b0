/* Sub-devices as partitions. */
#include <stdlib.h>

#include "tests/opencl/common.h"

enum { TEAMS = 64, ROUNDS = 20 };

/* Each of PoCL's workers has its own local memory, so an address there tells which one ran. */
static void find_workers(ferry_device *part, ferry_kernel *where, uint64_t *workers)
{
    ASSERT_OK(ferry_device_use(part));
    for (size_t round = 0; round < ROUNDS; round++)
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, where, ferry_range1(0, TEAMS),
                               FERRY_ARRAY(workers + round * TEAMS, TEAMS)));
    ASSERT_OK(ferry_device_use(NULL));
}

static void assert_cores(ferry_device *part, int cores)
{
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(part, &info));
    ck_assert_int_eq(info->cores, cores);
}

TEST_ALONE(uneven_and_nested_parts_share_no_worker)
{
    setenv("POCL_MAX_PTHREAD_COUNT", "5", 1);
    setenv("POCL_CPU_MAX_CU_COUNT", "5", 1);
    require_pocl();
    ferry_device *halves[2];
    ferry_device *quarters[2];
    ASSERT_OK(ferry_device_split(NULL, 2, halves));
    ASSERT_OK(ferry_device_split(halves[1], 2, quarters));
    assert_cores(halves[0], 3);
    assert_cores(halves[1], 2);
    assert_cores(quarters[1], 1);

    struct built where = build("FERRY_TEAM_KERNEL(where, index(t), out(uint64_t, worker),"
                               " shared(int, own, 1)) { FERRY_ONE_LANE worker[t] = (size_t)own; }",
                               "where", NULL);
    ferry_device *parts[] = {halves[0], quarters[0], quarters[1]};
    static uint64_t workers[COUNT_OF(parts)][ROUNDS * TEAMS];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        find_workers(parts[i], where.kernel, workers[i]);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (size_t a = 0; a < COUNT_OF(workers[i]); a++)
            for (size_t b = 0; b < COUNT_OF(workers[i]); b++)
                ASSERT(workers[i][a] != workers[(i + 1) % COUNT_OF(parts)][b]);

    ferry_program_release(where.program);
    for (int i = 0; i < 2; i++) {
        ferry_device_release(quarters[i]);
        ferry_device_release(halves[i]);
    }
}

TEST(a_driver_without_sub_devices_says_so)
{
    if (!device_info()->is_gpu)
        test_skip("the device is not a GPU");
    ferry_device *parts[2];
    ASSERT_FAILS(ferry_device_split(NULL, 2, parts), FERRY_ERROR_UNSUPPORTED, "sub-devices");
}
