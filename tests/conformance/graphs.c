/* Recording and replaying: rule 13. */
#include <pthread.h>

#include "tests/conformance/common.h"

static ferry_graph *end(ferry_queue *queue)
{
    ferry_graph *graph;
    ASSERT_OK(ferry_graph_end(queue, &graph));
    return graph;
}

static ferry_graph *graph_of_add(ferry_span span, int32_t amount)
{
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, span, amount));
    return end(FERRY_ASYNC);
}

TEST_EACH(recording_runs_nothing_and_each_replay_runs_it_once, MEMORY_KINDS)
{
    struct array data = new_array((enum memory)variant, N, 0);
    const uint64_t launches = counter(FERRY_COUNT_LAUNCHES);
    ferry_graph *graph = graph_of_add(data.span, 2);
    ASSERT_SPAN_COUNTS(data.span, 0);
    for (int turn = 0; turn < 5; turn++)
        ASSERT_OK(ferry_graph_launch(turn % 2 == 0 ? FERRY_ASYNC : FERRY_SYNC, graph));
    ASSERT_SPAN_COUNTS(data.span, 10);
    ck_assert_uint_eq(counter(FERRY_COUNT_LAUNCHES), launches + 5);
    ferry_graph_release(graph);
    release_array(data);
}

TEST(an_empty_graph_is_valid)
{
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ferry_graph *graph = end(FERRY_ASYNC);
    ASSERT_OK(ferry_graph_launch(FERRY_SYNC, graph));
    ferry_graph_release(graph);
}

static void churn_pools(size_t count)
{
    ASSERT_OK(ferry_device_trim(NULL));
    for (enum memory memory = PINNED; memory < MEMORY_KINDS; memory++)
        release_array(new_array(memory, count, -1));
}

TEST_EACH(a_graph_of_every_operation_reads_host_memory_anew_and_owns_its_blocks, 4)
{
    const size_t count = variant / 2 == 0 ? N : 300 * N;
    const enum memory host_memory = variant % 2 == 0 ? PAGEABLE : PINNED;
    const ferry_range range = ferry_range1(0, (int64_t)count);
    struct array input = new_array(host_memory, count, 0);
    struct array output = new_array(host_memory, count, 0);
    struct array mapped = new_array(MAPPED, count, 0);
    struct array first = new_array(BUFFER, count, 0);
    struct array second = new_array(BUFFER, count, 0);
    const int32_t thousand = 1000;
    int64_t total;
    ferry_queue *queue = new_queue();
    ASSERT_OK(ferry_graph_begin(queue));
    ASSERT_OK(ferry_copy(queue, first.span, input.span));
    ASSERT_OK(ferry_fill(queue, second.span, &thousand, sizeof thousand));
    ASSERT_OK(
        FERRY_LAUNCH(queue, kernel("add_arrays"), range, first.span, second.span, output.span));
    ASSERT_OK(ferry_copy(queue, second.span, output.span));
    ASSERT_OK(ferry_copy(queue, mapped.span, second.span));
    ASSERT_OK(ferry_update(queue, FERRY_ARRAY(mapped.host, count), FERRY_FROM));
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("total"), ferry_range1(0, 2), mapped.host, &total));
    ferry_graph *graph = end(queue);
    release_array(first);
    release_array(second);

    for (int32_t turn = 1; turn <= 3; turn++) {
        churn_pools(count);
        struct array others[] = {new_array(BUFFER, count, 7), new_array(PINNED, count, 7)};
        for (size_t i = 0; i < count; i++)
            input.host[i]++;
        ASSERT_OK(ferry_graph_launch(turn == 2 ? queue : FERRY_SYNC, graph));
        ASSERT_OK(ferry_queue_wait(queue));
        ASSERT_COUNTS(output.host, count, 1000 + turn);
        ASSERT_COUNTS(mapped.host, count, 1000 + turn);
        ck_assert_int_eq(total, 2 * (1000 + turn) + 1);
        for (size_t i = 0; i < COUNT_OF(others); i++) {
            ASSERT_SPAN_COUNTS(others[i].span, 7);
            release_array(others[i]);
        }
    }
    ferry_graph_release(graph);
    ferry_queue_release(queue);
    release_array(input);
    release_array(output);
    release_array(mapped);
}

TEST_EACH(a_replay_is_one_operation_that_claims_all_its_ranges, 2 * GATE_KINDS)
{
    ferry_queue *queues[] = {new_queue(), new_queue()};
    struct array from = new_array(BUFFER, N, 0);
    struct array to = new_array(variant / GATE_KINDS == 0 ? BUFFER : PAGEABLE, N, 0);
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(ferry_copy(FERRY_ASYNC, to.span, from.span));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, to.span, 1));
    ferry_graph *graph = end(FERRY_ASYNC);
    struct gate *gate = hold(queues[0], variant % GATE_KINDS);
    ASSERT_OK(FERRY_LAUNCH(queues[0], kernel("add"), ALL, from.span, 10));
    ASSERT_OK(ferry_graph_launch(queues[1], graph));
    ferry_graph_release(graph);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, from.span, 500));
    ASSERT_HELD(queues[1]);
    gate_open(gate);
    ASSERT_SPAN_COUNTS(to.span, 11);
    ASSERT_SPAN_COUNTS(from.span, 510);
    release_array(from);
    release_array(to);
    ferry_queue_release(queues[0]);
    ferry_queue_release(queues[1]);
}

TEST(a_graph_gives_its_memory_back_when_it_is_released)
{
    ASSERT_OK(ferry_device_trim(NULL));
    const uint64_t used = settled(FERRY_COUNT_DEVICE_BYTES_USED);
    struct array data = new_array(BUFFER, N, 0);
    ferry_graph *graph = graph_of_add(data.span, 1);
    release_array(data);
    ASSERT_OK(ferry_graph_launch(FERRY_SYNC, graph));
    ck_assert_uint_gt(settled(FERRY_COUNT_DEVICE_BYTES_USED), used);
    ferry_graph_release(graph);
    ASSERT_OK(ferry_device_trim(NULL));
    ck_assert_uint_eq(settled(FERRY_COUNT_DEVICE_BYTES_USED), used);
}

TEST(a_replay_after_an_unmap_is_an_error_even_if_mapped_again)
{
    struct array data = new_array(PAGEABLE, N, 0);
    ASSERT_OK(ferry_map(FERRY_SYNC, data.span, FERRY_TO));
    ferry_graph *graph = graph_of_add(data.span, 1);
    ASSERT_OK(ferry_graph_launch(FERRY_ASYNC, graph));
    ASSERT_OK(ferry_unmap(FERRY_SYNC, data.span, FERRY_FROM));
    ASSERT(!ferry_is_present(NULL, data.span));
    ASSERT_FAILS(ferry_graph_launch(FERRY_SYNC, graph), FERRY_ERROR_ABSENT, "map");
    ASSERT_OK(ferry_map(FERRY_SYNC, data.span, FERRY_TO));
    ASSERT_FAILS(ferry_graph_launch(FERRY_SYNC, graph), FERRY_ERROR_ABSENT, "map");
    ASSERT_OK(ferry_unmap(FERRY_SYNC, data.span, FERRY_FROM));
    ASSERT_COUNTS(data.host, N, 1);
    ferry_graph_release(graph);
    release_array(data);
}

static int do_nothing(const ferry_native *native, void *context)
{
    (void)native;
    (void)context;
    return 0;
}

TEST(what_cannot_be_recorded_is_refused_and_the_recording_goes_on)
{
    struct array data = new_array(MAPPED, N, 0);
    const ferry_span host = FERRY_ARRAY(data.host, N);
    ferry_graph *other = graph_of_add(data.span, 1000);
    ferry_event event = record(FERRY_ASYNC);
    double seconds;
    const int state = FERRY_ERROR_STATE;
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 1));
    ASSERT_FAILS(ferry_map(FERRY_ASYNC, host, 0), state, "record");
    ASSERT_FAILS(ferry_unmap(FERRY_ASYNC, host, 0), state, "record");
    ASSERT_FAILS(ferry_queue_wait(FERRY_ASYNC), state, "record");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, data.span, 100), state, "record");
    ASSERT_FAILS(ferry_host_call(FERRY_ASYNC, NULL, increment, NULL, NULL, 0), state, "record");
    ASSERT_FAILS(ferry_native_call(FERRY_ASYNC, NULL, do_nothing, NULL, NULL, 0), state, "record");
    ASSERT_FAILS(ferry_timestamp(FERRY_ASYNC, &seconds), state, "record");
    ASSERT_FAILS(ferry_queue_after(FERRY_ASYNC, event), state, "record");
    ASSERT_FAILS(ferry_event_record(FERRY_ASYNC, &event), state, "record");
    ASSERT_FAILS(ferry_graph_launch(FERRY_ASYNC, other), state, "record");
    ASSERT_FAILS(ferry_graph_begin(FERRY_ASYNC), state, "record");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span), FERRY_ERROR_ARGUMENT);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 2));
    ferry_graph *graph = end(FERRY_ASYNC);
    ASSERT_OK(ferry_graph_launch(FERRY_SYNC, graph));
    ASSERT_SPAN_COUNTS(data.span, 3);
    ferry_graph_release(graph);
    ferry_graph_release(other);
    release_array(data);
    ASSERT(!ferry_is_present(NULL, host));
}

TEST(an_end_without_a_begin_is_refused)
{
    ferry_graph *graph = NULL;
    ASSERT_FAILS(ferry_graph_end(FERRY_ASYNC, &graph), FERRY_ERROR_STATE, "begin");
    ASSERT(graph == NULL);
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_FAILS(ferry_graph_end(FERRY_ASYNC, NULL), FERRY_ERROR_ARGUMENT, "NULL");
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("nothing"), ALL));
}

static void begin_and_leave(int index, void *data)
{
    (void)index;
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, ((struct array *)data)->span, 1));
}

TEST(an_abandoned_recording_ends_with_its_queue)
{
    struct array data = new_array(BUFFER, N, 0);
    for (int turn = 0; turn < 3; turn++) {
        run_threads(1, begin_and_leave, &data);
        ferry_queue *queue = new_queue();
        ASSERT_OK(ferry_graph_begin(queue));
        ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, data.span, 1));
        ferry_queue_release(queue);
    }
    ASSERT_OK(ferry_device_wait(NULL));
    ASSERT_SPAN_COUNTS(data.span, 0);
    release_array(data);
}

TEST(work_from_before_a_recording_runs_and_is_not_recorded)
{
    struct array data = new_array(BUFFER, N, 0);
    struct gate *gate = hold(FERRY_ASYNC, HOST_GATE);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 100));
    const ferry_event before = record(FERRY_ASYNC);
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 1));
    gate_open(gate);
    ASSERT_OK(ferry_event_wait(before));
    ferry_graph *graph = end(FERRY_ASYNC);
    ASSERT_OK(ferry_graph_launch(FERRY_SYNC, graph));
    ASSERT_SPAN_COUNTS(data.span, 101);
    ferry_graph_release(graph);
    release_array(data);
}

static void record_or_work(int index, void *barrier)
{
    const bool records = index < 2;
    struct array data = new_array(BUFFER, N, 0);
    if (records)
        ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    pthread_barrier_wait(barrier);
    for (int turn = 0; turn < 10; turn++) {
        ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, index + 1));
        if (!records)
            churn_pools(N);
    }
    pthread_barrier_wait(barrier);
    if (records) {
        ferry_graph *graph = end(FERRY_ASYNC);
        ASSERT_OK(ferry_graph_launch(FERRY_ASYNC, graph));
        ferry_graph_release(graph);
    }
    ASSERT_SPAN_COUNTS(data.span, 10 * (index + 1));
    release_array(data);
}

TEST(two_threads_record_while_a_third_works)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 3);
    run_threads(3, record_or_work, &barrier);
    pthread_barrier_destroy(&barrier);
}

static void replay_often(int index, void *graph)
{
    for (int turn = 0; turn < 25; turn++)
        ASSERT_OK(ferry_graph_launch(index % 2 == 0 ? FERRY_ASYNC : FERRY_SYNC, graph));
}

TEST_EACH(threads_may_replay_one_graph_at_once, 2)
{
    struct array data = new_array(variant == 0 ? BUFFER : PAGEABLE, N, 0);
    ferry_graph *graph = graph_of_add(data.span, 1);
    run_threads(4, replay_often, graph);
    ferry_graph_release(graph);
    ASSERT_SPAN_COUNTS(data.span, 100);
    release_array(data);
}

TEST(a_graph_may_be_longer_than_a_queue)
{
    struct array data = new_array(BUFFER, N, 0);
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    for (int turn = 0; turn < 1500; turn++)
        ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 1));
    ferry_graph *graph = end(FERRY_ASYNC);
    ASSERT_OK(ferry_graph_launch(FERRY_ASYNC, graph));
    ferry_graph_release(graph);
    ASSERT_SPAN_COUNTS(data.span, 1500);
    release_array(data);
}
