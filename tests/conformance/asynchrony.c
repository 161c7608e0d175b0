/* Calls do not wait, work finishes by itself, and it keeps alive what it uses: rules 4 and 6. */
#include <unistd.h>

#include "tests/conformance/common.h"

/* One staging block, and many chunks. */
static const size_t counts[] = {N, 3 * MIB / 2 + 1};

enum { CASES = COUNT_OF(counts) * GATE_KINDS };

/* Any Ferry call might be what moves the work on, so this has to race with the download. */
__attribute__((no_sanitize("thread"), noinline)) static int32_t peek(const volatile int32_t *word)
{
    return *word;
}

static void watch_until(const int32_t *word, int32_t value)
{
    while (peek(word) != value)
        usleep(100);
}

TEST_EACH(pageable_work_queues_up_and_finishes_though_nobody_waits, CASES)
{
    const size_t count = counts[variant / GATE_KINDS];
    struct array from = new_array(PAGEABLE, count, 0);
    struct array data = new_array(BUFFER, count, -9);
    struct array to = new_array(PAGEABLE, count, -9);
    const ferry_range range = ferry_range1(0, (int64_t)count);
    struct gate *gate = hold(FERRY_ASYNC, variant % GATE_KINDS);
    ASSERT_OK(ferry_copy(FERRY_ASYNC, data.span, from.span));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), range, data.span, 1));
    ASSERT_OK(ferry_copy(FERRY_ASYNC, to.span, data.span));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), range, to.span, 1));
    ASSERT_HELD(FERRY_ASYNC);
    ASSERT_COUNTS(to.host, count, -9);
    gate_open(gate);
    watch_until(&to.host[count - 1], (int32_t)count + 1);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ASSERT_COUNTS(to.host, count, 2);
    release_array(from);
    release_array(data);
    release_array(to);
}

TEST_EACH(a_lone_launch_finishes_though_nobody_waits, 2)
{
    struct array data = new_array(variant == 0 ? PAGEABLE : PINNED, N, 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 5));
    watch_until(&data.host[0], 5);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ASSERT_COUNTS(data.host, N, 5);
    release_array(data);
}

TEST_EACH(a_reduction_reaches_the_host_though_nobody_waits, GATE_KINDS)
{
    struct array data = new_array(BUFFER, N, 0);
    int64_t total = -1;
    atomic_int calls = 0;
    struct gate *gate = hold(FERRY_ASYNC, variant);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("total"), ALL, data.span, &total));
    ASSERT_OK(ferry_host_call(FERRY_ASYNC, NULL, increment, &calls, NULL, 0));
    ASSERT(total == -1);
    gate_open(gate);
    await(&calls, 1);
    ck_assert_int_eq(total, N * (N - 1) / 2);
    release_array(data);
}

TEST_EACH(an_upload_sees_the_download_before_it, CASES)
{
    const size_t count = counts[variant / GATE_KINDS];
    struct array from = new_array(BUFFER, count, 42);
    struct array middle = new_array(PAGEABLE, count, 0);
    struct array to = new_array(BUFFER, count, 0);
    struct gate *gate = hold(FERRY_ASYNC, variant % GATE_KINDS);
    ASSERT_OK(ferry_copy(FERRY_ASYNC, middle.span, from.span));
    ASSERT_OK(ferry_copy(FERRY_ASYNC, to.span, middle.span));
    gate_open(gate);
    ASSERT_SPAN_COUNTS(to.span, 42);
    release_array(from);
    release_array(middle);
    release_array(to);
}

TEST_EACH(scalars_and_patterns_are_copied_at_the_call, GATE_KINDS)
{
    struct {
        double x;
        int32_t id;
    } particle = {1.0, 10}, by = {0.5, 3};
    struct array data = new_array(BUFFER, 1, 0);
    int32_t pattern = 40;
    ferry_arg args[] = {FERRY_ARG(data.span), FERRY_ARG(2)};
    struct gate *gate = hold(FERRY_ASYNC, variant);
    ASSERT_OK(ferry_fill(FERRY_ASYNC, data.span, &pattern, sizeof pattern));
    ASSERT_OK(ferry_launch(FERRY_ASYNC, kernel("add"), ferry_range1(0, 1), args, 2));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("push"), ferry_range1(0, 1),
                           FERRY_ARRAY(&particle, 1), FERRY_VALUE(by)));
    explicit_bzero(&pattern, sizeof pattern);
    explicit_bzero(args, sizeof args);
    explicit_bzero(&by, sizeof by);
    gate_open(gate);
    ASSERT_SPAN_COUNTS(data.span, 42);
    ASSERT(particle.x == 1.5 && particle.id == 13);
    release_array(data);
}

TEST_EACH(work_keeps_released_memory_alive_and_to_itself, 2 * GATE_KINDS)
{
    const enum memory memory = variant / GATE_KINDS == 0 ? BUFFER : PINNED;
    ferry_queue *queue = new_queue();
    struct array released = new_array(memory, N, 100);
    struct array result = new_array(BUFFER, N, 0);
    struct gate *gate = hold(queue, variant % GATE_KINDS);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, released.span, 1));
    ASSERT_OK(ferry_copy(queue, result.span, released.span));
    release_array(released);
    struct array next = new_array(memory, N, 7000);
    gate_open(gate);
    ASSERT_OK(ferry_queue_wait(queue));
    ASSERT_SPAN_COUNTS(result.span, 101);
    ASSERT_SPAN_COUNTS(next.span, 7000);
    release_array(next);
    release_array(result);
    ferry_queue_release(queue);
}

TEST_EACH(work_keeps_a_released_program_alive, GATE_KINDS)
{
    ferry_program *program;
    ferry_kernel *triple;
    ASSERT_OK(ferry_program_create(
        FERRY_SOURCE(FERRY_KERNEL(triple, index(i), inout(int32_t, x)) { x[i] *= 3; }), NULL,
        &program));
    ASSERT_OK(ferry_program_kernel(program, "triple", &triple));
    int32_t number = 5;
    struct gate *gate = hold(FERRY_ASYNC, variant);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, triple, ferry_range1(0, 1), FERRY_ARRAY(&number, 1)));
    ferry_program_release(program);
    gate_open(gate);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ck_assert_int_eq(number, 15);
    ASSERT_OK(ferry_device_trim(NULL));
}
