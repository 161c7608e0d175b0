/* What the dialect does that is particular to OpenCL C. */
#include <stdlib.h>

#include "tests/opencl/common.h"

TEST(words_that_opencl_has_taken_are_free)
{
    static const char source[] = FERRY_SOURCE(
        FERRY_FUNCTION float dot(float half, float length) {
            return half * length;
        } FERRY_KERNEL(mix, index(i), value(float, step), out(float, global)) {
            const float local = dot(step, 3), max = 1;
            global[i] = local + max;
        });
    struct built mix = build(source, "mix", NULL);
    float y = 0;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, mix.kernel, ferry_range1(0, 1), 2, FERRY_ARRAY(&y, 1)));
    ASSERT(y == 7);
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, mix.kernel, ferry_range1(0, 1), 2, 2),
                 FERRY_ERROR_ARGUMENT, "(global)");
    ferry_program_release(mix.program);
}

TEST(values_that_opencl_refuses_arrive)
{
    static const char source[] = FERRY_SOURCE(
        typedef struct {
            bool flag;
            size_t count;
        } pair;
        FERRY_KERNEL(odd, index(i), value(bool, b), value(size_t, n), value(pair, p), out(int, y)) {
            y[i] = b + 10 * n + 100 * p.flag + 1000 * p.count;
        });
    struct built odd = build(source, "odd", NULL);
    const struct {
        bool flag;
        size_t count;
    } pair = {true, 4};
    int y = 0;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, odd.kernel, ferry_range1(0, 1), true, 2, FERRY_VALUE(pair),
                           FERRY_ARRAY(&y, 1)));
    ck_assert_int_eq(y, 4121);
    ferry_program_release(odd.program);
}

TEST(a_program_may_use_the_counter_macro)
{
    static const char source[] = "enum { a = __COUNTER__, b = __COUNTER__ };"
                                 "FERRY_KERNEL(one, index(i), out(int, x)) { x[i] = __COUNTER__; }"
                                 "FERRY_KERNEL(two, index(i), out(int, x)) { x[i] = 2; }";
    struct built one = build(source, "one", NULL);
    ferry_kernel *two;
    ASSERT_OK(ferry_program_kernel(one.program, "two", &two));
    ferry_program_release(one.program);
}

static void visit_range(ferry_kernel *kernel, const int64_t sides[3], int dimensions)
{
    const size_t count = (size_t)(sides[0] * sides[1] * sides[2]);
    int *visits = calloc(count, sizeof *visits);
    ASSERT(visits != NULL);
    const ferry_range ranges[] = {
        ferry_range1(-3, (int64_t)count - 3),
        ferry_range2(-2, sides[0] * sides[1] - 2, -3, sides[2] - 3),
        ferry_range3(-1, sides[0] - 1, -2, sides[1] - 2, -3, sides[2] - 3)};
    int64_t sum = 0;
    int last = 0;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel, ranges[dimensions - 1], FERRY_ARRAY(visits, count),
                           sides[1], sides[2], &sum, &last));
    for (size_t i = 0; i < count; i++)
        ASSERT_THAT(visits[i] == 1, "index %zu of %zu ran %d times", i, count, visits[i]);
    ck_assert_int_eq(sum, (int64_t)(count * (count - 1) / 2));
    ck_assert_int_eq(last, (int)count - 1);
    free(visits);
}

/* On a CPU, FERRY_LANES brings in the tiles that a GPU uses. */
TEST_EACH_ALONE(every_shape_of_range_is_covered_once, 3)
{
    static const char source[] =
        "#define VISIT(name, indices, at) FERRY_KERNEL(name, indices, inout(int, visits),"
        " value(int64_t, rows), value(int64_t, columns), reduce_sum(int64_t, sum),"
        " reduce_max(int, last)) { visits[at]++; *sum += at; *last = ferry_max(*last, (int)(at)); "
        "}\n"
        "VISIT(one, index(i), i + 3)\n"
        "VISIT(two, index(j, i), (j + 2) * columns + i + 3)\n"
        "VISIT(three, index(k, j, i), ((k + 1) * rows + j + 2) * columns + i + 3)\n";
    static const char *const names[] = {"one", "two", "three"};
    static const char *const lanes[] = {"", "16", "24"};
    static const int64_t shapes[][3] = {{1, 1, 1},      {1, 1, 17},    {1, 2, 400001}, {3, 5, 7},
                                        {1, 300001, 3}, {70001, 2, 5}, {3, 403, 517}};
    setenv("FERRY_LANES", lanes[variant], 1);
    for (int dimensions = 1; dimensions <= 3; dimensions++) {
        struct built visit = build(source, names[dimensions - 1], NULL);
        for (size_t i = 0; i < COUNT_OF(shapes); i++)
            visit_range(visit.kernel, shapes[i], dimensions);
        ferry_program_release(visit.program);
    }
}

TEST_EACH_ALONE(a_team_has_one_lane_on_a_cpu_unless_told_otherwise, 2)
{
    setenv("FERRY_LANES", variant == 0 ? "" : "48", 1);
    struct built count = build("FERRY_TEAM_KERNEL(count, index(t), out(int, lanes))"
                               "{ int all = ferry_team_sum(1); FERRY_ONE_LANE *lanes = all; }",
                               "count", NULL);
    int lanes = 0;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, count.kernel, ferry_range1(0, 1), FERRY_ARRAY(&lanes, 1)));
    ck_assert_int_eq(lanes, variant == 1 ? 48 : device_info()->is_gpu ? 256 : 1);
    ferry_program_release(count.program);
}
