/* Device loops. */
#include <math.h>

#include "tests/conformance/common.h"

/* A graph that multiplies an array by a factor, and reduces its largest element into `most`. */
struct solver {
    double data[N];
    double most;
    ferry_graph *graph;
    ferry_loop loop;
};

static struct solver *new_solver(double factor, double threshold, int64_t limit)
{
    struct solver *solver = allocate(sizeof *solver);
    for (int i = 0; i < N; i++)
        solver->data[i] = 1024.0 / (i + 1);
    const ferry_span most = FERRY_ARRAY(&solver->most, 1);
    solver->loop = (ferry_loop){ferry_present(most), FERRY_WHILE_ABOVE, threshold, limit};
    ASSERT_OK(ferry_map(FERRY_SYNC, FERRY_ARRAY(solver->data, N), FERRY_TO));
    ASSERT_OK(ferry_map(FERRY_SYNC, most, FERRY_TO));
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("scale"), ALL, &solver->data[0], factor,
                           solver->loop.value));
    ASSERT_OK(ferry_graph_end(FERRY_ASYNC, &solver->graph));
    return solver;
}

static void release_solver(struct solver *solver)
{
    ferry_graph_release(solver->graph);
    ASSERT_OK(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(solver->data, N), 0));
    ASSERT_OK(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(&solver->most, 1), 0));
    free(solver);
}

static ferry_loop_result solve(struct solver *solver)
{
    ferry_loop_result result;
    ASSERT_OK(ferry_graph_loop(FERRY_SYNC, solver->graph, solver->loop, &result));
    ASSERT_OK(ferry_update(FERRY_SYNC, FERRY_ARRAY(solver->data, N), FERRY_FROM));
    return result;
}

TEST_EACH(a_loop_reports_its_turns_its_value_and_why_it_stopped, 6)
{
    static const struct {
        double factor, threshold;
        int64_t limit;
        ferry_loop_result result;
    } cases[] = {
        {0.5, 1, 100, {10, 1, FERRY_STOP_DONE}},
        {0.5, 1, 10, {10, 1, FERRY_STOP_DONE}},
        {0.5, 1, 9, {9, 2, FERRY_STOP_LIMIT}},
        {0.5, 1, 1, {1, 512, FERRY_STOP_LIMIT}},
        {0.5, 5000, INT64_MAX, {1, 512, FERRY_STOP_DONE}},
        {1, 1, 700, {700, 1024, FERRY_STOP_LIMIT}},
    };
    struct solver *solver =
        new_solver(cases[variant].factor, cases[variant].threshold, cases[variant].limit);
    const uint64_t launches = counter(FERRY_COUNT_LAUNCHES);
    const ferry_loop_result result = solve(solver);
    ck_assert_int_eq(result.turns, cases[variant].result.turns);
    ck_assert_int_eq(result.stop, cases[variant].result.stop);
    ck_assert_double_eq(result.value, cases[variant].result.value);
    ck_assert_double_eq(solver->data[0], result.value);
    ck_assert_uint_eq(counter(FERRY_COUNT_LAUNCHES), launches + (uint64_t)result.turns);
    release_solver(solver);
}

TEST_EACH(nan_stops_a_loop_and_says_so, 2)
{
    struct solver *solver = new_solver(NAN, 1, 100);
    solver->loop.condition = variant == 0 ? FERRY_WHILE_ABOVE : FERRY_WHILE_NONZERO;
    const ferry_loop_result result = solve(solver);
    ASSERT(result.stop == FERRY_STOP_NAN && result.turns == 1 && isnan(result.value));
    release_solver(solver);
}

TEST(a_device_loop_gives_the_bits_and_turns_of_a_host_loop)
{
    struct solver *on_host = new_solver(0.93, 1e-3, 1000);
    struct solver *on_device = new_solver(0.93, 1e-3, 1000);
    int64_t turns = 0;
    double most;
    do {
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("scale"), ALL, &on_host->data[0], 0.93, &most));
        turns++;
    } while (most > 1e-3);
    ASSERT_OK(ferry_update(FERRY_SYNC, FERRY_ARRAY(on_host->data, N), FERRY_FROM));
    const ferry_loop_result result = solve(on_device);
    ASSERT(result.turns == turns && result.value == most);
    for (int i = 0; i < N; i++)
        ASSERT(on_host->data[i] == on_device->data[i]);
    release_solver(on_host);
    release_solver(on_device);
}

TEST(one_graph_serves_replays_and_loops_with_other_terms)
{
    struct solver *solver = new_solver(0.5, 256, 100);
    ck_assert_int_eq(solve(solver).turns, 2);
    ASSERT_OK(ferry_graph_launch(FERRY_ASYNC, solver->graph));
    solver->loop.threshold = 32;
    ASSERT_OK(ferry_graph_loop(FERRY_ASYNC, solver->graph, solver->loop, NULL));
    solver->loop.threshold = 0;
    solver->loop.limit = 3;
    const ferry_loop_result result = solve(solver);
    ASSERT(result.turns == 3 && result.value == 4 && result.stop == FERRY_STOP_LIMIT);
    release_solver(solver);
}

TEST_EACH(a_loop_is_one_asynchronous_operation, 2 * GATE_KINDS)
{
    ferry_queue *queues[] = {new_queue(), new_queue()};
    struct array flag = new_array(BUFFER, 1, 0);
    struct array data = new_array(variant / GATE_KINDS == 0 ? BUFFER : PAGEABLE, N, 0);
    const ferry_loop loop = {flag.span, FERRY_WHILE_NONZERO, 0, 1000};
    ferry_graph *graph;
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ferry_range1(0, 1), flag.span, 1));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 1));
    ASSERT_OK(ferry_graph_end(FERRY_ASYNC, &graph));
    /* The first loop may build kernels of its own, which would wait for a device gate. */
    ASSERT_OK(
        ferry_graph_loop(FERRY_SYNC, graph, (ferry_loop){flag.span, loop.condition, 0, 1}, NULL));

    ferry_loop_result result;
    atomic_int calls = 0;
    struct gate *gate = hold(queues[0], variant % GATE_KINDS);
    ASSERT_OK(ferry_fill(queues[0], flag.span, &(int32_t){-12}, sizeof(int32_t)));
    ASSERT_OK(ferry_graph_loop(queues[1], graph, loop, &result));
    ASSERT_OK(ferry_host_call(queues[1], NULL, increment, &calls, NULL, 0));
    ferry_graph_release(graph);
    release_array(flag);
    ASSERT_HELD(queues[1]);
    gate_open(gate);
    await(&calls, 1);
    ASSERT(result.turns == 12 && result.stop == FERRY_STOP_DONE && result.value == 0);
    ASSERT_SPAN_COUNTS(data.span, 13);
    release_array(data);
    ferry_queue_release(queues[0]);
    ferry_queue_release(queues[1]);
}

#define CHECK_VALUE(type, number)                                                                  \
    check_value(graph, FERRY_BUFFER(data.buffer, type, 1, 1), &(type){number}, (double)(number))

static void check_value(ferry_graph *graph, ferry_span value, const void *bytes, double expected)
{
    ferry_loop_result result;
    ASSERT_OK(ferry_copy(FERRY_ASYNC, value, ferry_host_span(bytes, value.bytes)));
    ASSERT_OK(
        ferry_graph_loop(FERRY_SYNC, graph, (ferry_loop){value, FERRY_WHILE_ABOVE, 0, 2}, &result));
    ck_assert_double_eq(result.value, expected);
    ck_assert_int_eq(result.turns, expected > 0 ? 2 : 1);
}

TEST(the_value_may_be_any_kind_of_number)
{
    struct array data = new_array(BUFFER, 8, -100);
    ferry_graph *graph;
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("nothing"), ALL));
    ASSERT_OK(ferry_graph_end(FERRY_ASYNC, &graph));
    CHECK_VALUE(bool, true);
    CHECK_VALUE(int8_t, -3);
    CHECK_VALUE(uint8_t, 200);
    CHECK_VALUE(int16_t, -300);
    CHECK_VALUE(uint16_t, 60000);
    CHECK_VALUE(int32_t, -70000);
    CHECK_VALUE(uint32_t, UINT32_MAX);
    CHECK_VALUE(int64_t, INT64_MIN);
    CHECK_VALUE(uint64_t, UINT64_C(1) << 63);
    CHECK_VALUE(float, 0.25f);
    CHECK_VALUE(double, 1e-300);
    ferry_graph_release(graph);
    release_array(data);
}

TEST(a_loop_that_makes_no_sense_is_refused_and_runs_nothing)
{
    struct solver *solver = new_solver(0.5, 1, 100);
    const ferry_span value = solver->loop.value;
    double absent = 0;
    const ferry_loop loops[] = {
        {value, FERRY_WHILE_ABOVE, 1, 0},
        {value, FERRY_WHILE_ABOVE, 1, -1},
        {value, (ferry_while)0, 1, 5},
        {value, FERRY_WHILE_ABOVE, NAN, 5},
        {ferry_present(FERRY_ARRAY(solver->data, 2)), FERRY_WHILE_ABOVE, 1, 5},
        {ferry_present(FERRY_ARRAY(solver->data, 0)), FERRY_WHILE_ABOVE, 1, 5},
        {ferry_present(ferry_host_span(solver->data, 8)), FERRY_WHILE_ABOVE, 1, 5},
    };
    for (size_t i = 0; i < COUNT_OF(loops); i++)
        ASSERT_THAT(ferry_graph_loop(FERRY_SYNC, solver->graph, loops[i], NULL) ==
                        FERRY_ERROR_ARGUMENT,
                    "loop %zu was not refused as a bad argument", i);
    const ferry_loop unmapped = {FERRY_ARRAY(&absent, 1), FERRY_WHILE_NONZERO, 0, 5};
    ASSERT_FAILS(ferry_graph_loop(FERRY_SYNC, solver->graph, unmapped, NULL), FERRY_ERROR_ABSENT);
    ck_assert_int_eq(solve(solver).turns, 10);
    release_solver(solver);
}
