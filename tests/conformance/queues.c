/* Queues, events and timestamps: rules 1, 2 and 5. */
#include <pthread.h>
#include <time.h>

#include "tests/conformance/common.h"

enum { MOST_OPERATIONS = 256 };

TEST_EACH(a_queue_is_in_order_without_any_shared_data, GATE_KINDS)
{
    ferry_queue *queue = new_queue();
    atomic_int calls = 0;
    struct gate *gate = hold(queue, variant);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("nothing"), ALL));
    ASSERT_OK(ferry_host_call(queue, NULL, increment, &calls, NULL, 0));
    ASSERT_HELD(queue);
    ASSERT(calls == 0);
    gate_open(gate);
    ASSERT_OK(ferry_queue_wait(queue));
    ASSERT(calls == 1);
    ferry_queue_release(queue);
}

TEST(a_blocking_call_waits_for_the_asynchronous_ones_before_it)
{
    struct array data = new_array(PAGEABLE, N, 0);
    for (int turn = 0; turn < 10; turn++)
        ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 1));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("nothing"), ferry_range1(0, 0)));
    ASSERT_COUNTS(data.host, N, 10);
    release_array(data);
}

static void work_and_wait(int index, void *context)
{
    (void)context;
    struct array data = new_array(PAGEABLE, N, index);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, data.span, 5));
    ASSERT_COUNTS(data.host, N, index + 5);
    release_array(data);
}

TEST_EACH(one_thread_does_not_wait_for_the_queue_of_another, GATE_KINDS)
{
    struct array data = new_array(PAGEABLE, N, 0);
    struct gate *gate = hold(FERRY_ASYNC, variant);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 1));
    run_threads(2, work_and_wait, NULL);
    ASSERT_HELD(FERRY_ASYNC);
    gate_open(gate);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ASSERT_COUNTS(data.host, N, 1);
    release_array(data);
}

TEST(the_queue_of_an_ended_thread_is_recycled)
{
    run_threads(1, work_and_wait, NULL);
    const uint64_t before = settled(FERRY_COUNT_QUEUES);
    for (int turn = 0; turn < 40; turn++)
        run_threads(1, work_and_wait, NULL);
    ck_assert_uint_eq(counter(FERRY_COUNT_QUEUES), before);
}

static void close_gate_and_end(int index, void *gate)
{
    (void)index;
    *(struct gate **)gate = hold(FERRY_ASYNC, HOST_GATE);
}

TEST(a_queue_that_has_not_drained_is_not_recycled)
{
    struct gate *gate;
    run_threads(1, close_gate_and_end, (void *)&gate);
    run_threads(4, work_and_wait, NULL);
    gate_open(gate);
    ASSERT_OK(ferry_device_wait(NULL));
}

struct shared_queue {
    ferry_queue *queue;
    struct array data;
};

static void add_through_shared_queue(int index, void *context)
{
    (void)index;
    struct shared_queue *shared = context;
    for (int turn = 0; turn < 100; turn++) {
        ASSERT_OK(FERRY_LAUNCH(shared->queue, kernel("add"), ALL, shared->data.span, 1));
        if (turn % 25 == 0)
            ASSERT_OK(ferry_queue_wait(shared->queue));
    }
}

TEST(threads_may_share_a_queue)
{
    struct shared_queue shared = {new_queue(), new_array(BUFFER, N, 0)};
    run_threads(6, add_through_shared_queue, &shared);
    ASSERT_SPAN_COUNTS(shared.data.span, 600);
    ferry_queue_release(shared.queue);
    release_array(shared.data);
}

TEST_EACH(a_released_queue_finishes_its_work, GATE_KINDS)
{
    ferry_queue *queue = new_queue();
    struct array data = new_array(PAGEABLE, N, 0);
    struct gate *gate = hold(queue, variant);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, data.span, 3));
    const ferry_event event = record(queue);
    ferry_queue_release(queue);
    let_others_run();
    ASSERT(!is_complete(event));
    gate_open(gate);
    ASSERT_OK(ferry_event_wait(event));
    ASSERT_COUNTS(data.host, N, 3);
    release_array(data);
}

TEST(a_released_queue_refuses_work)
{
    ferry_queue *queue = new_queue();
    ferry_queue_release(queue);
    ASSERT_FAILS(FERRY_LAUNCH(queue, kernel("nothing"), ALL), FERRY_ERROR_STATE, "release");
}

struct flood {
    ferry_queue *queue;
    struct array data;
    atomic_int submitted;
};

static void *submit_many(void *context)
{
    struct flood *flood = context;
    for (; flood->submitted < 3 * MOST_OPERATIONS; flood->submitted++)
        ASSERT_OK(FERRY_LAUNCH(flood->queue, kernel("add"), ALL, flood->data.span, 1));
    return NULL;
}

TEST_EACH(only_a_queue_that_is_far_behind_holds_up_its_submitter, GATE_KINDS)
{
    struct flood flood = {new_queue(), new_array(BUFFER, N, 0), 0};
    struct gate *gate = hold(flood.queue, variant);
    pthread_t thread;
    ASSERT(pthread_create(&thread, NULL, submit_many, &flood) == 0);
    await(&flood.submitted, MOST_OPERATIONS - 8);
    let_others_run();
    ASSERT(flood.submitted <= MOST_OPERATIONS);
    gate_open(gate);
    pthread_join(thread, NULL);
    ASSERT_SPAN_COUNTS(flood.data.span, 3 * MOST_OPERATIONS);
    ferry_queue_release(flood.queue);
    release_array(flood.data);
}

TEST(a_zeroed_event_and_that_of_an_idle_queue_are_complete)
{
    ferry_queue *queue = new_queue();
    const ferry_event events[] = {{0}, record(queue)};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        ASSERT(is_complete(events[i]));
        ASSERT_OK(ferry_event_wait(events[i]));
        ASSERT_OK(ferry_queue_after(FERRY_SYNC, events[i]));
    }
    ferry_queue_release(queue);
}

TEST_EACH(an_event_waits_for_nothing_that_came_after_it, GATE_KINDS)
{
    ferry_queue *queue = new_queue();
    ferry_queue *follower = new_queue();
    struct array data = new_array(PAGEABLE, N, 0);
    gate_prepare();
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, data.span, 1));
    const ferry_event event = record(queue);
    struct gate *gate = hold(queue, variant);
    ASSERT_OK(ferry_queue_after(follower, event));
    ASSERT_OK(ferry_queue_wait(follower));
    ASSERT_OK(ferry_event_wait(event));
    ASSERT(is_complete(event));
    ASSERT_COUNTS(data.host, N, 1);
    gate_open(gate);
    ferry_queue_release(queue);
    ferry_queue_release(follower);
    release_array(data);
}

TEST_EACH(a_queue_waits_for_an_event_and_the_host_does_not, GATE_KINDS)
{
    ferry_queue *chain[] = {new_queue(), new_queue(), new_queue()};
    atomic_int calls = 0;
    struct gate *gate = hold(chain[0], variant);
    ASSERT_OK(ferry_queue_after(chain[1], record(chain[0])));
    ASSERT_OK(ferry_queue_after(chain[2], record(chain[1])));
    ASSERT_OK(ferry_queue_after(chain[2], record(chain[2])));
    ASSERT_OK(ferry_host_call(chain[2], NULL, increment, &calls, NULL, 0));
    ASSERT_HELD(chain[2]);
    ASSERT(calls == 0);
    gate_open(gate);
    ASSERT_OK(ferry_queue_wait(chain[2]));
    ASSERT(calls == 1);
    for (size_t i = 0; i < COUNT_OF(chain); i++)
        ferry_queue_release(chain[i]);
}

TEST(polling_alone_sees_an_event_complete)
{
    struct array data = new_array(PAGEABLE, N, 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 1));
    for (const ferry_event event = record(FERRY_ASYNC); !is_complete(event);)
        sched_yield();
    ASSERT_COUNTS(data.host, N, 1);
    release_array(data);
}

TEST(an_old_event_stays_complete_when_its_queue_is_reused)
{
    ferry_queue *queue = new_queue();
    for (int turn = 0; turn < 3; turn++)
        ASSERT_OK(FERRY_LAUNCH(queue, kernel("nothing"), ALL));
    const ferry_event old = record(queue);
    ASSERT_OK(ferry_queue_wait(queue));
    ferry_queue_release(queue);
    queue = new_queue();
    struct gate *gate = hold(queue, HOST_GATE);
    ASSERT(is_complete(old));
    ASSERT_OK(ferry_event_wait(old));
    gate_open(gate);
    ferry_queue_release(queue);
}

TEST(an_event_that_was_never_recorded_is_refused)
{
    ferry_event event = record(FERRY_ASYNC);
    event.position += 1000;
    ASSERT_FAILS(ferry_event_wait(event), FERRY_ERROR_ARGUMENT, "event");
    ASSERT_FAILS(ferry_queue_after(FERRY_ASYNC, event), FERRY_ERROR_ARGUMENT, "event");
}

static void add_and_end(int index, void *arrays)
{
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, ((struct array *)arrays)[index].span, 1));
}

TEST(a_device_wait_covers_every_thread)
{
    struct array arrays[4];
    for (int i = 0; i < 4; i++)
        arrays[i] = new_array(PAGEABLE, N, i);
    run_threads(4, add_and_end, arrays);
    ASSERT_OK(ferry_device_wait(NULL));
    for (int i = 0; i < 4; i++) {
        ASSERT_COUNTS(arrays[i].host, N, i + 1);
        release_array(arrays[i]);
    }
}

static double host_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

TEST_EACH(timestamps_are_in_order_and_on_the_host_clock, GATE_KINDS)
{
    const double drift = 0.25; /* far more than two clocks differ by, and far less than an epoch */
    double stamps[3] = {0};
    const double start = host_seconds();
    ASSERT_OK(ferry_timestamp(FERRY_ASYNC, &stamps[0]));
    struct gate *gate = hold(FERRY_ASYNC, variant);
    ASSERT_OK(ferry_timestamp(FERRY_ASYNC, &stamps[1]));
    ASSERT_HELD(FERRY_ASYNC);
    gate_open(gate);
    ASSERT_OK(ferry_timestamp(FERRY_SYNC, &stamps[2]));
    ck_assert_double_ge(stamps[0], start - drift);
    ck_assert_double_gt(stamps[1], stamps[0]);
    ck_assert_double_ge(stamps[2], stamps[1]);
    ck_assert_double_le(stamps[2], host_seconds() + drift);
}
