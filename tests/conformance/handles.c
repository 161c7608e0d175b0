/* NULL in every place where it is not allowed, and in those where it is. */
#include "tests/conformance/common.h"

#define ASSERT_REFUSED(call) ASSERT_FAILS(call, FERRY_ERROR_ARGUMENT, "NULL")

TEST(releasing_null_does_nothing)
{
    ferry_device_release(NULL);
    ferry_queue_release(NULL);
    ferry_queue_release(FERRY_ASYNC);
    ferry_queue_release(FERRY_SYNC);
    ferry_buffer_release(NULL);
    ferry_pinned_release(NULL);
    ferry_program_release(NULL);
    ferry_graph_release(NULL);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("nothing"), ALL));
}

TEST(a_null_output_is_refused)
{
    int32_t word = 0;
    int count;
    struct array data = new_array(BUFFER, 1, 0);
    ASSERT_REFUSED(ferry_device_list(NULL, 0, NULL));
    ASSERT_REFUSED(ferry_device_list(NULL, 1, &count));
    ASSERT_REFUSED(ferry_device_find("cpu", NULL));
    ASSERT_REFUSED(ferry_device_describe(NULL, NULL));
    ASSERT_REFUSED(ferry_device_current(NULL));
    ASSERT_REFUSED(ferry_device_split(NULL, 1, NULL));
    ASSERT_REFUSED(ferry_queue_create(NULL, NULL));
    ASSERT_REFUSED(ferry_queue_wrap(NULL, &word, NULL));
    ASSERT_REFUSED(ferry_event_record(FERRY_ASYNC, NULL));
    ASSERT_REFUSED(ferry_event_query((ferry_event){0}, NULL));
    ASSERT_REFUSED(ferry_timestamp(FERRY_SYNC, NULL));
    ASSERT_REFUSED(ferry_buffer_create(NULL, 8, NULL));
    ASSERT_REFUSED(ferry_buffer_wrap(NULL, &word, sizeof word, NULL));
    ASSERT_REFUSED(ferry_pinned_create(NULL, 8, NULL));
    ASSERT_REFUSED(ferry_span_address(NULL, data.span, NULL));
    ASSERT_REFUSED(ferry_program_create("", NULL, NULL));
    ASSERT_REFUSED(ferry_program_load("a.fk", NULL, NULL));
    ASSERT_REFUSED(ferry_counter_read(NULL, FERRY_COUNT_LAUNCHES, NULL));
    release_array(data);
}

static int succeed(const ferry_native *native, void *context)
{
    (void)native;
    (void)context;
    return 0;
}

TEST(a_null_input_is_refused)
{
    int32_t word = 0;
    const ferry_span span = FERRY_ARRAY(&word, 1);
    ferry_device *device;
    ferry_queue *queue;
    ferry_buffer *buffer;
    ferry_program *program;
    ferry_kernel *found;
    ASSERT_REFUSED(ferry_device_find(NULL, &device));
    ASSERT_REFUSED(ferry_queue_wrap(NULL, NULL, &queue));
    ASSERT_REFUSED(ferry_buffer_wrap(NULL, NULL, 8, &buffer));
    ASSERT_REFUSED(ferry_copy(FERRY_SYNC, span, ferry_buffer_span(NULL, 0, 4)));
    ASSERT_REFUSED(ferry_fill(FERRY_SYNC, span, NULL, 4));
    ASSERT_REFUSED(ferry_program_create(NULL, NULL, &program));
    ASSERT_REFUSED(ferry_program_load(NULL, NULL, &program));
    ASSERT_REFUSED(ferry_program_kernel(NULL, "add", &found));
    ASSERT_OK(ferry_program_create("", NULL, &program));
    ASSERT_REFUSED(ferry_program_kernel(program, NULL, &found));
    ASSERT_REFUSED(ferry_program_kernel(program, "add", NULL));
    ferry_program_release(program);
    ASSERT_REFUSED(ferry_launch(FERRY_SYNC, NULL, ALL, NULL, 0));
    ASSERT_REFUSED(ferry_launch(FERRY_SYNC, kernel("add"), ALL, NULL, 2));
    ASSERT_REFUSED(ferry_host_call(FERRY_SYNC, NULL, NULL, NULL, NULL, 0));
    ASSERT_REFUSED(ferry_host_call(FERRY_SYNC, NULL, increment, NULL, NULL, 1));
    ASSERT_REFUSED(ferry_native_call(FERRY_SYNC, NULL, NULL, NULL, NULL, 0));
    ASSERT_REFUSED(ferry_native_call(FERRY_SYNC, NULL, succeed, NULL, NULL, 1));
    ASSERT_REFUSED(ferry_graph_launch(FERRY_SYNC, NULL));
    ASSERT_REFUSED(ferry_graph_loop(FERRY_SYNC, NULL, (ferry_loop){0}, NULL));
}

TEST(a_null_queue_is_refused)
{
    struct array data = new_array(MAPPED, N, 0);
    const ferry_span host = FERRY_ARRAY(data.host, N);
    ferry_event event = {0};
    ferry_graph *graph;
    double seconds;
    ASSERT_REFUSED(ferry_queue_wait(NULL));
    ASSERT_REFUSED(ferry_queue_after(NULL, event));
    ASSERT_REFUSED(ferry_event_record(NULL, &event));
    ASSERT_REFUSED(ferry_timestamp(NULL, &seconds));
    ASSERT_REFUSED(ferry_copy(NULL, data.span, host));
    ASSERT_REFUSED(ferry_fill(NULL, data.span, "x", 1));
    ASSERT_REFUSED(ferry_map(NULL, host, 0));
    ASSERT_REFUSED(ferry_unmap(NULL, host, 0));
    ASSERT_REFUSED(ferry_update(NULL, host, FERRY_TO));
    ASSERT_REFUSED(FERRY_LAUNCH(NULL, kernel("nothing"), ALL));
    ASSERT_REFUSED(ferry_host_call(NULL, NULL, increment, NULL, NULL, 0));
    ASSERT_REFUSED(ferry_native_call(NULL, NULL, succeed, NULL, NULL, 0));
    ASSERT_REFUSED(ferry_graph_begin(NULL));
    ASSERT_REFUSED(ferry_graph_end(NULL, &graph));
    release_array(data);
}
