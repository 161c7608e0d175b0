/* The dialect's walks, its signal to the host, its large shared arrays, and the loop's test. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/cuda/common.h"

/* A visit adds 1 to its own cell, through either of two names that may be one array. */
static const char visit_source[] =
    "#define VISIT(cell) { a[cell] += 1; b[cell] += 1; }\n"
    "#define ARRAYS inout(int, a), inout(int, b), value(int64_t, ny), value(int64_t, nx)\n"
    "#define CELL1 (x - 3)\n"
    "#define CELL2 ((y + 2) * nx + x - 3)\n"
    "#define CELL3 (((z - 1) * ny + y + 2) * nx + x - 3)\n"
    "#define FLAT(name, ...) FERRY_KERNEL(name, __VA_ARGS__)\n"
    "#define TEAM(name, ...) FERRY_TEAM_KERNEL(name, __VA_ARGS__)\n"
    "FLAT(plain1, index(x), ARRAYS) VISIT(CELL1)\n"
    "FLAT(plain2, index(y, x), ARRAYS) VISIT(CELL2)\n"
    "FLAT(plain3, index(z, y, x), ARRAYS) VISIT(CELL3)\n"
    "FLAT(sum1, index(x), lanes(100), ARRAYS, reduce_sum(int, n)) { VISIT(CELL1) *n += 1; }\n"
    "FLAT(sum2, index(y, x), ARRAYS, reduce_sum(int, n)) { VISIT(CELL2) *n += 1; }\n"
    "FLAT(sum3, index(z, y, x), ARRAYS, reduce_sum(int, n)) { VISIT(CELL3) *n += 1; }\n"
    "TEAM(team1, index(x), lanes(33), ARRAYS) { FERRY_ONE_LANE VISIT(CELL1) }\n"
    "TEAM(team2, index(y, x), lanes(33), ARRAYS) { FERRY_ONE_LANE VISIT(CELL2) }\n"
    "TEAM(team3, index(z, y, x), lanes(33), ARRAYS) { FERRY_ONE_LANE VISIT(CELL3) }\n";

enum { PLAIN, SUM, TEAM, FAMILIES };

static void check_visits(ferry_kernel *kernel, bool reduces, ferry_range range,
                         const int64_t size[3], bool overlaps)
{
    const size_t cells = (size_t)(size[0] * size[1] * size[2]);
    int *a = calloc(2 * cells, sizeof *a);
    ASSERT(a != NULL);
    int count = 0;
    const ferry_arg arguments[] = {FERRY_ARG(FERRY_ARRAY(a, cells)),
                                   FERRY_ARG(FERRY_ARRAY(overlaps ? a : a + cells, cells)),
                                   FERRY_ARG(size[1]), FERRY_ARG(size[2]), FERRY_ARG(&count)};
    ASSERT_OK(ferry_launch(FERRY_SYNC, kernel, range, arguments, reduces ? 5 : 4));
    ASSERT(!reduces || count == (int)cells);
    for (size_t i = 0; i < cells; i++)
        ASSERT_THAT(a[i] == 1 + overlaps, "cell %zu of %ld x %ld x %ld in %ld dimensions is %d", i,
                    size[0], size[1], size[2], range.dimensions, a[i]);
    free(a);
}

TEST_EACH(each_index_runs_once_whatever_the_shape, FAMILIES)
{
    static const char *const names[FAMILIES][3] = {
        {"plain1", "plain2", "plain3"}, {"sum1", "sum2", "sum3"}, {"team1", "team2", "team3"}};
    static const int64_t sizes[][3] = {{1, 1, 1},      {2, 3, 5},     {1, 7, 257},
                                       {3, 1201, 515}, {70001, 2, 3}, {1, 500009, 3},
                                       {1, 2, 700001}, {2, 70003, 9}};
    ferry_program *program;
    ASSERT_OK(ferry_program_create(visit_source, NULL, &program));
    for (int dimensions = 1; dimensions <= 3; dimensions++) {
        ferry_kernel *kernel;
        ASSERT_OK(ferry_program_kernel(program, names[variant][dimensions - 1], &kernel));
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            const int64_t z = sizes[i][0], y = sizes[i][1], x = sizes[i][2];
            const ferry_range ranges[] = {ferry_range1(3, 3 + z * y * x),
                                          ferry_range2(-2, z * y - 2, 3, 3 + x),
                                          ferry_range3(1, 1 + z, -2, y - 2, 3, 3 + x)};
            check_visits(kernel, variant == SUM, ranges[dimensions - 1], sizes[i], false);
            check_visits(kernel, variant == SUM, ranges[dimensions - 1], sizes[i], true);
        }
    }
    ferry_program_release(program);
}

TEST(all_blocks_writes_reach_the_host_before_a_blocking_launch_returns)
{
    enum { COUNT = 50000, TURNS = 300 };
    ferry_kernel *add = common_kernel("add");
    void *pinned;
    ASSERT_OK(ferry_pinned_create(NULL, COUNT * sizeof(int), &pinned));
    int *values = pinned;
    for (int i = 0; i < COUNT; i++)
        values[i] = 0;
    for (int turn = 1; turn <= TURNS; turn++) {
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, add, ferry_range1(0, COUNT),
                               ferry_in_place(FERRY_ARRAY(values, COUNT)), 1));
        for (int i = COUNT - 1; i >= 0; i -= 61)
            ASSERT(values[i] == turn);
    }
    ferry_pinned_release(pinned);
}

TEST(a_team_can_use_all_the_shared_memory_that_the_device_reports)
{
    static const char source[] =
        "FERRY_TEAM_KERNEL(big, index(t), shared(char, odd, 3), shared(char, tile, BYTES - 3),\n"
        "                  reduce_sum(int64_t, sum)) {\n"
        "    FERRY_FOR_LANES(k, BYTES - 3) tile[k] = 1;\n"
        "    FERRY_FOR_LANES(k, 3) odd[k] = 100;\n"
        "    FERRY_FOR_LANES(k, BYTES) *sum += k < 3 ? odd[k] : tile[BYTES - 1 - k];\n"
        "}\n";
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(NULL, &info));
    char define[32];
    snprintf(define, sizeof define, "BYTES=%zu", info->shared_bytes);
    ferry_program *program;
    ferry_kernel *big;
    int64_t sum = 0;
    ASSERT_OK(ferry_program_create(
        source, &(ferry_program_options){.defines = (const char *[]){define, NULL}}, &program));
    ASSERT_OK(ferry_program_kernel(program, "big", &big));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, big, ferry_range1(0, 500), &sum));
    ASSERT(sum == 500 * ((int64_t)info->shared_bytes + 297));
    ferry_program_release(program);
}

#define CHECK_LOOP_READS(type, number)                                                             \
    do {                                                                                           \
        const type stored = (number);                                                              \
        ferry_loop_result result;                                                                  \
        const ferry_span span = FERRY_BUFFER(buffer, type, 0, 1);                                  \
        ASSERT_OK(ferry_copy(FERRY_SYNC, span, FERRY_ARRAY(&stored, 1)));                          \
        ASSERT_OK(ferry_graph_loop(FERRY_SYNC, graph,                                              \
                                   (ferry_loop){span, FERRY_WHILE_NONZERO, 0, 3}, &result));       \
        ASSERT(result.value == (double)stored && result.turns == 3);                               \
    } while (0)

TEST(a_device_loop_reads_every_type_of_number)
{
    ferry_buffer *buffer;
    ferry_graph *graph;
    ASSERT_OK(ferry_buffer_create(NULL, 16, &buffer));
    ASSERT_OK(ferry_fill(FERRY_SYNC, ferry_buffer_span(buffer, 0, 16), "x", 1));
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(ferry_fill(FERRY_ASYNC, ferry_buffer_span(buffer, 8, 8), "y", 1));
    ASSERT_OK(ferry_graph_end(FERRY_ASYNC, &graph));
    CHECK_LOOP_READS(bool, true);
    CHECK_LOOP_READS(int8_t, -5);
    CHECK_LOOP_READS(uint8_t, 250);
    CHECK_LOOP_READS(int16_t, -300);
    CHECK_LOOP_READS(uint16_t, 65000);
    CHECK_LOOP_READS(int32_t, -70000);
    CHECK_LOOP_READS(uint32_t, UINT32_MAX);
    CHECK_LOOP_READS(int64_t, INT64_MIN);
    CHECK_LOOP_READS(uint64_t, UINT64_MAX);
    CHECK_LOOP_READS(float, -0.1F);
    CHECK_LOOP_READS(double, 1e300);
    ferry_graph_release(graph);
    ferry_buffer_release(buffer);
}
