/* Many threads on the same objects. */
#include "tests/conformance/common.h"

enum { THREADS = 16 };

struct tally {
    struct array data;
    int turns;
    bool maps;
};

static void add_to_tally(int index, void *context)
{
    (void)index;
    const struct tally *tally = context;
    const ferry_span span = tally->data.span;
    for (int turn = 0; turn < tally->turns; turn++) {
        if (tally->maps)
            ASSERT_OK(ferry_map(FERRY_SYNC, span, FERRY_TO));
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ferry_range1(0, 1), span, 1));
        if (tally->maps)
            ASSERT_OK(ferry_unmap(FERRY_SYNC, span, FERRY_FROM));
    }
}

static void check_tally(size_t count, int turns, bool maps)
{
    struct tally tally = {new_array(PAGEABLE, count, 0), turns, maps};
    run_threads(THREADS, add_to_tally, &tally);
    ck_assert_int_eq(tally.data.host[0], THREADS * turns);
    ASSERT_COUNTS(tally.data.host + 1, count - 1, 1);
    ASSERT(!ferry_is_present(NULL, tally.data.span));
    release_array(tally.data);
}

TEST_EACH(a_counter_that_every_thread_brings_loses_nothing, 2)
{
    check_tally(1, 100, variant == 0);
}

TEST_EACH(at_full_size_a_counter_that_every_thread_brings_loses_nothing, 2)
{
    check_tally(1, 2000, variant == 0);
}

TEST(at_full_size_an_array_is_mapped_again_while_it_is_still_moving)
{
    check_tally(16 * MIB, 3, true);
    ASSERT_OK(ferry_device_trim(NULL));
}

static void launch_own_arguments(int index, void *context)
{
    (void)context;
    struct array data = new_array(BUFFER, N, 0);
    for (int turn = 0; turn < 50; turn++)
        ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, index));
    ASSERT_SPAN_COUNTS(data.span, 50 * index);
    release_array(data);
}

TEST(threads_launch_one_kernel_with_their_own_arguments)
{
    run_threads(THREADS, launch_own_arguments, NULL);
}

enum { ALLOCATORS = 8, LARGEST_BLOCK = 64 * 1024 };

static void allocate_or_trim(int index, void *finished)
{
    if (index == ALLOCATORS) {
        while (*(atomic_int *)finished < ALLOCATORS) {
            ASSERT_OK(ferry_device_trim(NULL));
            sched_yield();
        }
        return;
    }
    for (int turn = 0; turn < 40; turn++) {
        const int32_t first = index << 24 | turn << 16;
        struct array data = new_array(BUFFER, LARGEST_BLOCK / 4 >> (index + turn) % 5, first);
        ASSERT_SPAN_COUNTS(data.span, first);
        release_array(data);
    }
    increment(finished);
}

TEST(threads_allocate_under_a_cap_while_another_trims)
{
    ASSERT_OK(ferry_device_wait(NULL));
    ASSERT_OK(ferry_device_trim(NULL));
    const uint64_t held = counter(FERRY_COUNT_DEVICE_BYTES_HELD);
    ASSERT_OK(ferry_device_set_budget(NULL, held + ALLOCATORS * LARGEST_BLOCK));
    atomic_int finished = 0;
    run_threads(ALLOCATORS + 1, allocate_or_trim, &finished);
    ASSERT_OK(ferry_device_set_budget(NULL, 0));
}

static int release_on_helper(void *array)
{
    release_array(*(struct array *)array);
    free(array);
    return 0;
}

static void release_through_calls(int index, void *context)
{
    (void)context;
    for (int turn = 0; turn < 30; turn++) {
        struct array *array = allocate(sizeof *array);
        *array = new_array(turn % 2 == 0 ? BUFFER : PINNED, N, 0);
        ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, array->span, 1));
        ASSERT_OK(ferry_host_call(FERRY_ASYNC, "release", release_on_helper, array, NULL, 0));
        if (index == 0)
            ASSERT_OK(ferry_device_trim(NULL));
    }
}

TEST(host_calls_release_while_other_threads_allocate_and_trim)
{
    const uint64_t used = settled(FERRY_COUNT_DEVICE_BYTES_USED);
    run_threads(6, release_through_calls, NULL);
    ck_assert_uint_le(settled(FERRY_COUNT_DEVICE_BYTES_USED), used);
}

static void add_and_end(int index, void *data)
{
    (void)index;
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, ((struct array *)data)->span, 1));
}

static void check_brief_threads(int count)
{
    struct array data = new_array(BUFFER, N, 0);
    add_and_end(0, &data);
    const uint64_t queues = settled(FERRY_COUNT_QUEUES);
    for (int i = 1; i < count; i++) {
        run_threads(1, add_and_end, &data);
        /* A queue is recycled only once it has drained, so a bound needs the device to keep up. */
        if (i % 10 == 0)
            ASSERT_OK(ferry_span_wait(data.span));
    }
    ck_assert_uint_le(settled(FERRY_COUNT_QUEUES), queues + 20);
    ASSERT_SPAN_COUNTS(data.span, count);
    release_array(data);
}

TEST(threads_that_end_without_waiting_leave_a_bounded_trace)
{
    check_brief_threads(200);
}

TEST(at_full_size_threads_that_end_without_waiting_leave_a_bounded_trace)
{
    check_brief_threads(5000);
}
