/* Two devices of different backends in one program. */
#include "tests/conformance/common.h"

/* The device under test comes first. */
struct pair {
    ferry_device *devices[2];
    ferry_queue *queues[2];
};

static struct pair new_pair(void)
{
    struct pair pair;
    kernel("add");
    ASSERT_OK(ferry_device_current(&pair.devices[0]));
    if (ferry_device_find(backend_is("cpu") ? "opencl" : "cpu", &pair.devices[1]) != FERRY_OK)
        test_skip("there is no second backend");
    for (int i = 0; i < 2; i++)
        ASSERT_OK(ferry_queue_create(pair.devices[i], &pair.queues[i]));
    return pair;
}

static void release_pair(struct pair pair)
{
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(ferry_queue_wait(pair.queues[i]));
        ferry_queue_release(pair.queues[i]);
    }
}

static struct array array_on(ferry_device *device, enum memory memory, size_t count, int32_t first)
{
    ASSERT_OK(ferry_device_use(device));
    const struct array array = new_array(memory, count, first);
    ASSERT_OK(ferry_device_use(NULL));
    return array;
}

static struct gate *hold_side(struct pair pair, int side, int kind)
{
    ASSERT_OK(ferry_device_use(pair.devices[side]));
    struct gate *gate = hold(pair.queues[side], kind);
    ASSERT_OK(ferry_device_use(NULL));
    return gate;
}

static void expect_current(int index, void *expected)
{
    (void)index;
    ferry_device *device;
    ASSERT_OK(ferry_device_current(&device));
    ASSERT(device == expected);
}

TEST(a_thread_chooses_its_device_over_the_default)
{
    struct pair pair = new_pair();
    ASSERT_OK(ferry_device_use(pair.devices[1]));
    expect_current(0, pair.devices[1]);
    run_threads(1, expect_current, pair.devices[0]);

    ASSERT_OK(ferry_device_use(pair.devices[0]));
    ASSERT_OK(ferry_device_set_default(pair.devices[1]));
    expect_current(0, pair.devices[0]);
    run_threads(1, expect_current, pair.devices[1]);
    ASSERT_OK(ferry_device_use(NULL));
    expect_current(0, pair.devices[1]);

    ASSERT_OK(ferry_device_set_default(pair.devices[0]));
    expect_current(0, pair.devices[0]);
    release_pair(pair);
}

TEST(a_thread_has_its_own_queue_on_each_device)
{
    struct pair pair = new_pair();
    struct gate *gate = hold(FERRY_ASYNC, HOST_GATE);
    const ferry_event gated = record(FERRY_ASYNC);
    release_array(array_on(pair.devices[1], BUFFER, N, 0));
    ASSERT_OK(ferry_device_wait(pair.devices[1]));
    ASSERT(record(FERRY_ASYNC).queue == gated.queue && !is_complete(gated));
    gate_open(gate);
    release_pair(pair);
}

TEST_EACH(a_copy_crosses_either_way_on_either_queue, 4)
{
    const int source = variant % 2;
    struct pair pair = new_pair();
    const size_t counts[] = {N, MIB + 1};
    for (size_t i = 0; i < COUNT_OF(counts) * 2; i++) {
        const size_t count = counts[i / 2];
        struct array from =
            array_on(pair.devices[source], i % 2 == 0 ? BUFFER : PINNED, count + 1, 0);
        struct array to = array_on(pair.devices[1 - source], BUFFER, count + 2, -7);
        ASSERT_OK(
            ferry_copy(pair.queues[variant / 2], part_of(to, 2, count), part_of(from, 1, count)));
        release_array(from);
        ASSERT_SPAN_COUNTS(part_of(to, 2, count), 1);
        ASSERT_SPAN_COUNTS(part_of(to, 0, 2), -7);
        release_array(to);
    }
    release_pair(pair);
}

TEST_EACH(a_queue_waits_for_an_event_of_another_backend, 2 * GATE_KINDS)
{
    const int gated = variant / GATE_KINDS;
    struct pair pair = new_pair();
    atomic_int calls = 0;
    struct gate *gate = hold_side(pair, gated, variant % GATE_KINDS);
    ASSERT_OK(ferry_queue_after(pair.queues[1 - gated], record(pair.queues[gated])));
    ASSERT_OK(ferry_host_call(pair.queues[1 - gated], NULL, increment, &calls, NULL, 0));
    ASSERT_HELD(pair.queues[1 - gated]);
    ASSERT(calls == 0);
    gate_open(gate);
    await(&calls, 1);
    release_pair(pair);
}

TEST_EACH(data_orders_work_across_backends, 2 * GATE_KINDS)
{
    const int gated = variant / GATE_KINDS;
    struct pair pair = new_pair();
    struct array host = new_array(PAGEABLE, N, 0);
    struct array arrays[2];
    for (int side = 0; side < 2; side++) {
        arrays[side] = array_on(pair.devices[side], BUFFER, N, 0);
        ASSERT_OK(FERRY_LAUNCH(pair.queues[side], kernel("add"), ALL, arrays[side].span, 0));
    }
    struct gate *gate = hold_side(pair, gated, variant % GATE_KINDS);
    for (int turn = 0; turn < 6; turn++) {
        const int side = (gated + turn) % 2;
        ASSERT_OK(FERRY_LAUNCH(pair.queues[side], kernel("add"), ALL, host.span, 1));
        ASSERT_OK(FERRY_LAUNCH(pair.queues[side], kernel("add"), ALL, arrays[side].span, 10));
        ASSERT_OK(ferry_copy(pair.queues[turn / 3], arrays[1 - side].span, arrays[side].span));
    }
    ASSERT_HELD(pair.queues[1 - gated]);
    gate_open(gate);
    ASSERT_SPAN_COUNTS(host.span, 6);
    ASSERT_SPAN_COUNTS(arrays[gated].span, 60);
    release_pair(pair);
    release_array(host);
    release_array(arrays[0]);
    release_array(arrays[1]);
}

TEST(each_device_has_its_own_mappings)
{
    struct pair pair = new_pair();
    struct array data = new_array(MAPPED, N, 0);
    const ferry_span host = FERRY_ARRAY(data.host, N);
    ASSERT(!ferry_is_present(pair.devices[1], host));
    ASSERT_FAILS(ferry_update(pair.queues[1], host, FERRY_FROM), FERRY_ERROR_ABSENT);
    ASSERT_OK(ferry_map(pair.queues[1], host, FERRY_TO));
    ASSERT_OK(FERRY_LAUNCH(pair.queues[1], kernel("add"), ALL, data.host, 3));
    ASSERT_OK(ferry_unmap(pair.queues[1], host, FERRY_FROM));
    ASSERT_SPAN_COUNTS(host, 3);
    ASSERT_SPAN_COUNTS(data.span, 0);
    release_pair(pair);
    release_array(data);
}

TEST(a_launch_or_a_graph_cannot_use_the_memory_of_another_device)
{
    struct pair pair = new_pair();
    struct array foreign = array_on(pair.devices[1], BUFFER, N, 0);
    ASSERT_FAILS(FERRY_LAUNCH(pair.queues[0], kernel("add"), ALL, foreign.span, 1),
                 FERRY_ERROR_ARGUMENT, "data", device_info()->name);
    ferry_graph *graph;
    ASSERT_OK(ferry_graph_begin(pair.queues[1]));
    ASSERT_OK(ferry_fill(pair.queues[1], foreign.span, "x", 1));
    ASSERT_OK(ferry_graph_end(pair.queues[1], &graph));
    ASSERT_FAILS(ferry_graph_launch(pair.queues[0], graph), FERRY_ERROR_ARGUMENT,
                 device_info()->name);
    ferry_graph_release(graph);
    ASSERT_SPAN_COUNTS(foreign.span, 0);
    release_array(foreign);
    release_pair(pair);
}
