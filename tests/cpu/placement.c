/* Where work really runs. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/cpu/hook.h"

static bool is_inside(const cpu_set_t *inner, const cpu_set_t *outer)
{
    cpu_set_t both;
    CPU_AND(&both, inner, outer);
    return CPU_EQUAL(&both, inner);
}

static size_t first_of(const cpu_set_t *cpus)
{
    size_t cpu = 0;
    while (!CPU_ISSET(cpu, cpus))
        cpu++;
    return cpu;
}

/* One queue occupies that many workers at once, each pinned to its own processor of the device. */
static void expect_workers(ferry_device *device, int workers)
{
    cpu_set_t unused = cpus_of(device);
    cpu_set_t *masks = hook_meet(device, workers);
    int unpinned = 0;
    for (int i = 0; i < workers; i++) {
        /* On a loaded machine, a spare thread may come before the first worker has woken. */
        if (CPU_COUNT(&masks[i]) > 1) {
            unpinned++;
            continue;
        }
        ASSERT(is_inside(&masks[i], &unused));
        CPU_XOR(&unused, &unused, &masks[i]);
    }
    ASSERT(unpinned <= 1);
    free(masks);
}

static void split_in_two(ferry_device **parts)
{
    if (info_of(NULL)->cores < 2)
        test_skip("this needs two cores");
    ASSERT_OK(ferry_device_split(NULL, 2, parts));
}

TEST_ALONE(one_queue_gets_every_core)
{
    const cpu_set_t mask = own_mask();
    const cpu_set_t cpus = cpus_of(NULL);
    ASSERT(CPU_EQUAL(&cpus, &mask));
    expect_workers(NULL, info_of(NULL)->cores);
}

TEST_ALONE(one_queue_gets_every_core_of_its_part)
{
    ferry_device *parts[2];
    split_in_two(parts);
    for (int i = 0; i < 2; i++)
        expect_workers(parts[i], info_of(parts[i])->cores);
}

struct sightings {
    atomic_bool on[CPU_SETSIZE];
};

static void note_processor(int64_t index, void *context)
{
    (void)index;
    struct sightings *sightings = context;
    atomic_store_explicit(&sightings->on[sched_getcpu()], true, memory_order_relaxed);
}

/* The thread that waits is on the other part's cores, or free to go there. */
TEST_EACH_ALONE(a_part_keeps_its_work_to_its_own_cores, 2)
{
    ferry_device *parts[2];
    split_in_two(parts);
    const cpu_set_t cpus[2] = {cpus_of(parts[0]), cpus_of(parts[1])};
    cpu_set_t common;
    CPU_AND(&common, &cpus[0], &cpus[1]);
    ASSERT(CPU_COUNT(&common) == 0);
    for (int i = 0; i < 2; i++) {
        if (variant == 0)
            ASSERT(sched_setaffinity(0, sizeof *cpus, &cpus[1 - i]) == 0);
        struct sightings sightings = {0};
        ASSERT_OK(ferry_device_use(parts[i]));
        for (int turn = 0; turn < 60; turn++)
            hook_launch(turn % 2 == 0 ? FERRY_ASYNC : FERRY_SYNC, 1 << turn % 15, note_processor,
                        &sightings);
        for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
            ASSERT_THAT(!sightings.on[cpu] || CPU_ISSET(cpu, &cpus[i]), "part %d ran on %zu", i,
                        cpu);
    }
}

static void note_thread(int64_t index, void *thread)
{
    (void)index;
    *(pthread_t *)thread = pthread_self();
}

TEST_EACH_ALONE(a_small_blocking_launch_runs_on_a_caller_that_is_inside_the_device, 2)
{
    if (variant == 1) {
        ferry_device *parts[2];
        split_in_two(parts);
        const cpu_set_t cpus = cpus_of(parts[1]);
        ASSERT(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
        ASSERT_OK(ferry_device_use(parts[1]));
    }
    pthread_t thread;
    hook_launch(FERRY_SYNC, 1, note_thread, &thread);
    ASSERT(pthread_equal(thread, pthread_self()));
}

static void *note_mask(void *mask)
{
    *(cpu_set_t *)mask = own_mask();
    return NULL;
}

static int start_library_thread(const ferry_native *native, void *mask)
{
    (void)native;
    pthread_t thread;
    return pthread_create(&thread, NULL, note_mask, mask) != 0 || pthread_join(thread, NULL) != 0;
}

TEST_ALONE(the_threads_of_a_native_call_get_the_whole_mask_of_its_device)
{
    ferry_device *devices[3] = {NULL};
    split_in_two(devices);
    for (int i = 0; i < 3; i++) {
        cpu_set_t mask;
        const cpu_set_t cpus = cpus_of(devices[i]);
        ASSERT_OK(ferry_device_use(devices[i]));
        ASSERT_OK(ferry_native_call(FERRY_SYNC, NULL, start_library_thread, &mask, NULL, 0));
        ASSERT(CPU_EQUAL(&mask, &cpus));
        ASSERT_OK(ferry_device_use(NULL));
    }
}

TEST_ALONE(workers_stay_inside_a_mask_without_the_first_processor)
{
    need_two_processors();
    cpu_set_t mask = own_mask();
    CPU_CLR(first_of(&mask), &mask);
    ASSERT(sched_setaffinity(0, sizeof mask, &mask) == 0);
    const cpu_set_t cpus = cpus_of(NULL);
    ASSERT(CPU_EQUAL(&cpus, &mask));
    expect_workers(NULL, info_of(NULL)->cores);
}

TEST_ALONE(workers_spread_although_libgomp_has_pinned_the_main_thread)
{
    need_two_processors();
    const cpu_set_t mask = own_mask();
    setenv("OMP_PROC_BIND", "true", 1);
    setenv("OMP_PLACES", "threads", 1);
    if (dlopen("libgomp.so.1", RTLD_NOW | RTLD_GLOBAL) == NULL)
        test_skip("libgomp is not installed");
    const cpu_set_t pinned = own_mask();
    ASSERT(CPU_COUNT(&pinned) == 1);
    const cpu_set_t cpus = cpus_of(NULL);
    ASSERT(CPU_EQUAL(&cpus, &mask));
    expect_workers(NULL, info_of(NULL)->cores);
    const cpu_set_t after = own_mask();
    ASSERT(CPU_EQUAL(&after, &pinned));
}

/* Makes hwloc see the first two processors as the given machine. */
static void pretend(const char *machine)
{
    const cpu_set_t mask = own_mask();
    if (!CPU_ISSET(0, &mask) || !CPU_ISSET(1, &mask))
        test_skip("this needs processors 0 and 1");
    setenv("HWLOC_SYNTHETIC", machine, 1);
}

static void expect_only_processor(int cpu)
{
    const ferry_device_info *info = info_of(NULL);
    ASSERT(info->cores == 1 && info->cpu_count == 1 && info->cpus[0] == cpu);
    struct sightings sightings = {0};
    hook_launch(FERRY_SYNC, 10000, note_processor, &sightings);
    for (int other = 0; other < CPU_SETSIZE; other++)
        ASSERT(sightings.on[other] == (other == cpu));
}

TEST_EACH_ALONE(unbound_ranks_take_different_cores, 2)
{
    pretend("core:2 pu:1");
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", variant == 0 ? "0" : "1", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "2", 1);
    expect_only_processor(variant);
}

TEST_EACH_ALONE(no_work_runs_on_a_core_that_a_setting_leaves_out, 2)
{
    pretend("core:2 pu:1");
    setenv(variant == 0 ? "FERRY_CPU_CORES" : "FERRY_CPU_RESERVE", "1", 1);
    expect_only_processor(1);
}

TEST_ALONE(a_core_can_have_a_worker_on_each_thread)
{
    pretend("core:1 pu:2");
    setenv("FERRY_CPU_THREADS_PER_CORE", "4", 1);
    ASSERT(info_of(NULL)->cores == 1 && info_of(NULL)->cpu_count == 2);
    expect_workers(NULL, 2);
    ferry_device *parts[2];
    ASSERT_FAILS(ferry_device_split(NULL, 2, parts), FERRY_ERROR_LIMIT, "1 core");
}

TEST_EACH_ALONE(a_bad_setting_is_named_at_the_first_use, 3)
{
    static const char *const bad[][2] = {{"FERRY_CPU_CORES", "5000"},
                                         {"FERRY_CPU_RESERVE", "5000"},
                                         {"FERRY_CPU_THREADS_PER_CORE", "0"}};
    setenv(bad[variant][0], bad[variant][1], 1);
    ferry_buffer *buffer;
    ASSERT_FAILS(ferry_buffer_create(NULL, 8, &buffer), FERRY_ERROR_SETTING, bad[variant][0],
                 bad[variant][1]);
}
