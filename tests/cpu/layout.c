/* Choosing and splitting cores, on machines that hwloc makes up. */
#include "backends/cpu/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/test.h"

#define XEON_PHI "pack:1 l2:60 core:1 pu:4"
#define TWO_SOCKETS "pack:2 [numa] l3:1 core:8 pu:2"
#define CHIPLETS "pack:2 [numa] l3:4 core:6 pu:1"

struct machine {
    const char *description;
    const char *present; /* the processors that exist; NULL for all */
    const char *mask;    /* NULL for all */
};

struct plan {
    ferry_status status;
    struct cpu_core *cores;
    int count;
    cpu_set_t usable;
};

static hwloc_bitmap_t read_bitmap(const char *list)
{
    hwloc_bitmap_t bitmap = hwloc_bitmap_alloc();
    ASSERT(hwloc_bitmap_list_sscanf(bitmap, list != NULL ? list : "0-") == 0);
    return bitmap;
}

static struct plan plan_for(struct machine machine, struct cpu_request request)
{
    hwloc_topology_t topology;
    hwloc_bitmap_t present = read_bitmap(machine.present);
    hwloc_bitmap_t mask = read_bitmap(machine.mask);
    ASSERT(hwloc_topology_init(&topology) == 0);
    ASSERT(hwloc_topology_set_synthetic(topology, machine.description) == 0);
    ASSERT(hwloc_topology_load(topology) == 0);
    ASSERT(hwloc_topology_restrict(topology, present, 0) == 0);
    struct plan plan = {0};
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!hwloc_bitmap_isset(mask, cpu))
            continue;
        CPU_SET(cpu, &request.mask);
        if (hwloc_bitmap_isset(hwloc_topology_get_topology_cpuset(topology), cpu))
            CPU_SET(cpu, &plan.usable);
    }
    plan.status = cpu_layout_cores(topology, &request, &plan.cores, &plan.count);
    hwloc_topology_destroy(topology);
    hwloc_bitmap_free(mask);
    hwloc_bitmap_free(present);
    return plan;
}

/* Each part's processors, as in "0-3 4-7". */
static void expect_parts(struct plan plan, int parts, const char *expected)
{
    ASSERT_OK(plan.status);
    int sizes[CPU_SETSIZE];
    cpu_layout_split(plan.cores, plan.count, parts, sizes);
    char text[1000] = "";
    const struct cpu_core *core = plan.cores;
    for (int part = 0; part < parts; part++) {
        hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
        for (int i = 0; i < sizes[part]; i++, core++) {
            for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
                if (CPU_ISSET(cpu, &core->cpus))
                    hwloc_bitmap_set(cpus, cpu);
            }
        }
        size_t length = strlen(text);
        if (part > 0)
            text[length++] = ' ';
        hwloc_bitmap_list_snprintf(text + length, sizeof text - length, cpus);
        hwloc_bitmap_free(cpus);
    }
    free(plan.cores);
    ck_assert_str_eq(text, expected);
}

static const struct {
    struct machine machine;
    int parts;
    const char *expected;
} splits[] = {
    {{XEON_PHI, NULL, NULL},
     12,
     "0-19 20-39 40-59 60-79 80-99 100-119 120-139 140-159 160-179 180-199 200-219 220-239"},
    {{XEON_PHI, NULL, NULL}, 7, "0-35 36-71 72-103 104-139 140-171 172-207 208-239"},
    /* No part straddles the sockets, even where that would be more even. */
    {{TWO_SOCKETS, NULL, NULL}, 2, "0-15 16-31"},
    {{TWO_SOCKETS, NULL, NULL}, 3, "0-7 8-15 16-31"},
    {{TWO_SOCKETS, NULL, NULL}, 6, "0-5 6-11 12-15 16-21 22-27 28-31"},
    /* Unless keeping to them would leave a part with next to nothing. */
    {{TWO_SOCKETS, NULL, "14-31"}, 2, "14-23 24-31"},
    {{CHIPLETS, NULL, NULL}, 4, "0-11 12-23 24-35 36-47"},
    {{CHIPLETS, NULL, NULL}, 6, "0-5 6-17 18-23 24-29 30-41 42-47"},
    /* Linux often numbers every core's second thread after all the first ones. */
    {{"pack:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)", NULL, NULL}, 4, "0,4 1,5 2,6 3,7"},
    /* Two large cores with two threads and a cache each, and four small ones that share one. */
    {{"l2:3 core:4 pu:2", "0-1,8-9,16,18,20,22", NULL}, 3, "0-1,8-9 16,18 20,22"},
    {{"pack:2 pu:3", NULL, NULL}, 6, "0 1 2 3 4 5"},
    {{"core:4 pu:2", NULL, "1-6"}, 4, "1 2-3 4-5 6"},
};

TEST_EACH(a_split_follows_the_machine, COUNT_OF(splits))
{
    expect_parts(plan_for(splits[variant].machine, (struct cpu_request){0}), splits[variant].parts,
                 splits[variant].expected);
}

TEST_EACH(every_split_gives_each_processor_to_one_part, COUNT_OF(splits))
{
    const struct plan plan = plan_for(splits[variant].machine, (struct cpu_request){0});
    ASSERT_OK(plan.status);
    cpu_set_t seen;
    CPU_ZERO(&seen);
    int threads = 0;
    for (int i = 0; i < plan.count; i++) {
        CPU_OR(&seen, &seen, &plan.cores[i].cpus);
        threads += CPU_COUNT(&plan.cores[i].cpus);
    }
    ASSERT(CPU_EQUAL(&seen, &plan.usable) && threads == CPU_COUNT(&seen));
    for (int parts = 1; parts <= plan.count; parts++) {
        int sizes[CPU_SETSIZE];
        cpu_layout_split(plan.cores, plan.count, parts, sizes);
        int cores = 0;
        for (int i = 0; i < parts; cores += sizes[i++])
            ASSERT_THAT(4 * sizes[i] >= 3 * (plan.count / parts), "part %d of %d has %d cores", i,
                        parts, sizes[i]);
        ASSERT(cores == plan.count);
    }
    free(plan.cores);
}

static const struct {
    const char *mask;
    struct cpu_request request;
    const char *expected;
} choices[] = {
    {NULL, {.local_rank = 0, .local_size = 4}, "0-7"},
    {NULL, {.local_rank = 3, .local_size = 4}, "24-31"},
    {NULL, {.local_rank = 17, .local_size = 20}, "2-3"},
    {"16-31", {.local_rank = 1, .local_size = 4}, "16-31"},
    {NULL, {.list = "4-9", .local_rank = 1, .local_size = 4}, "4-9"},
    {NULL, {.reserve = 1, .local_rank = 1, .local_size = 2}, "18-31"},
    {"8-15", {.reserve = 3}, "14-15"},
    {NULL, {.list = "0-7,16"}, "0-7,16"},
    {NULL, {.list = "16 , 0 - 3,\t2,"}, "0-3,16"},
    {NULL, {.list = "1 3 010"}, "1,3,10"},
};

TEST_EACH(ranks_and_settings_choose_the_cores, COUNT_OF(choices))
{
    const struct machine machine = {TWO_SOCKETS, NULL, choices[variant].mask};
    expect_parts(plan_for(machine, choices[variant].request), 1, choices[variant].expected);
}

static ferry_status try_request(const char *mask, struct cpu_request request)
{
    return plan_for((struct machine){TWO_SOCKETS, NULL, mask}, request).status;
}

static const char *const malformed[] = {"all", "3-1", "-1", "2-", "1,,2", "0x3", "1.5", "0-7:2"};

TEST_EACH(a_malformed_core_list_is_refused, COUNT_OF(malformed))
{
    ASSERT_FAILS(try_request(NULL, (struct cpu_request){.list = malformed[variant]}),
                 FERRY_ERROR_SETTING, "FERRY_CPU_CORES", malformed[variant], "such as");
}

TEST(a_core_list_outside_the_mask_is_refused)
{
    ASSERT_FAILS(try_request("4-11", (struct cpu_request){.list = "8-15"}), FERRY_ERROR_SETTING,
                 "FERRY_CPU_CORES", "processor 12", "4-11");
    ASSERT_FAILS(try_request(NULL, (struct cpu_request){.list = "0-99999999999999999999"}),
                 FERRY_ERROR_SETTING, "processor 32", "0-31");
}

TEST(reserving_every_core_is_refused)
{
    ASSERT_FAILS(try_request("0-7", (struct cpu_request){.reserve = 4}), FERRY_ERROR_SETTING,
                 "FERRY_CPU_RESERVE", "4 cores");
}

TEST(a_topology_of_another_machine_is_refused)
{
    ASSERT_FAILS(try_request("40-47", (struct cpu_request){0}), FERRY_ERROR_UNAVAILABLE, "mask");
}
