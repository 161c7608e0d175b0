/* A kernel that faults loses its GPU, and nothing else. */
#include <pthread.h>

#include "tests/cuda/common.h"
#include "tests/support/gate.h"

#define ASSERT_LOST(...) ASSERT_FAILS((__VA_ARGS__), FERRY_ERROR_LOST, "illegal")

static int note_call(void *was_called)
{
    *(bool *)was_called = true;
    return 0;
}

static void *wait_for(void *event)
{
    ASSERT_LOST(ferry_event_wait(*(ferry_event *)event));
    return NULL;
}

TEST_ALONE(every_waiter_behind_a_fault_gets_its_cause_and_the_cpu_goes_on)
{
    ferry_kernel *stray = common_kernel("stray");
    ferry_queue *queue;
    ferry_queue *follower;
    ferry_buffer *buffer;
    ferry_event event;
    pthread_t waiter;
    bool was_called = false;
    ASSERT_OK(ferry_queue_create(NULL, &queue));
    ASSERT_OK(ferry_queue_create(NULL, &follower));
    ASSERT_OK(ferry_buffer_create(NULL, sizeof(int), &buffer));

    struct gate *gate = gate_close(queue, HOST_GATE);
    ASSERT_OK(FERRY_LAUNCH(queue, stray, ferry_range1(0, 1), FERRY_BUFFER(buffer, int, 0, 1)));
    ASSERT_OK(ferry_event_record(queue, &event));
    ASSERT_OK(ferry_host_call(queue, NULL, note_call, &was_called, NULL, 0));
    ASSERT_OK(ferry_queue_after(follower, event));
    ASSERT(pthread_create(&waiter, NULL, wait_for, &event) == 0);
    gate_open(gate);

    ASSERT_LOST(ferry_queue_wait(queue));
    ASSERT_LOST(ferry_queue_wait(follower));
    ASSERT_LOST(ferry_device_wait(NULL));
    ASSERT_LOST(ferry_fill(queue, FERRY_BUFFER(buffer, int, 0, 1), "", 1));
    pthread_join(waiter, NULL);
    ASSERT(!was_called);
    ferry_buffer_release(buffer);
    ferry_queue_release(follower);
    ferry_queue_release(queue);

    ferry_device *cpu;
    int value = 1;
    ASSERT_OK(ferry_device_find("cpu", &cpu));
    ASSERT_OK(ferry_device_use(cpu));
    ASSERT_OK(ferry_buffer_create(NULL, sizeof value, &buffer));
    ASSERT_OK(ferry_fill(FERRY_ASYNC, FERRY_BUFFER(buffer, int, 0, 1), "", 1));
    ASSERT_OK(ferry_copy(FERRY_SYNC, FERRY_ARRAY(&value, 1), FERRY_BUFFER(buffer, int, 0, 1)));
    ASSERT(value == 0);
    ferry_buffer_release(buffer);
}

TEST_ALONE(a_blocking_launch_that_faults_before_its_signal_returns)
{
    int sum;
    ASSERT_LOST(FERRY_LAUNCH(FERRY_SYNC, common_kernel("stray"), ferry_range1(0, 1), &sum));
}
