/* Partitions, from ferry_device_split and from FERRY_PARTITIONS. */
#include <pthread.h>
#include <stdio.h>

#include "tests/conformance/common.h"

static void skip_unless_split(ferry_status status, int cores)
{
    if (status == FERRY_ERROR_UNSUPPORTED || (status != FERRY_OK && cores == 1))
        test_skip(ferry_error_message());
    ASSERT_OK(status);
}

static void split_in_two(ferry_device *parts[2])
{
    const int cores = device_info()->cores;
    kernel("add");
    skip_unless_split(ferry_device_split(NULL, 2, parts), cores);
}

static void release_both(ferry_device *parts[2])
{
    ferry_device_release(parts[0]);
    ferry_device_release(parts[1]);
}

static ferry_queue *queue_on(ferry_device *part)
{
    ferry_queue *queue;
    ASSERT_OK(ferry_queue_create(part, &queue));
    return queue;
}

TEST(parts_describe_themselves_and_come_the_same_each_time)
{
    ferry_device *parts[2];
    ferry_device *again[2];
    ferry_device *whole;
    split_in_two(parts);
    split_in_two(again);
    ASSERT_OK(ferry_device_current(&whole));
    int cores = 0;
    for (int i = 0; i < 2; i++) {
        const ferry_device_info *info;
        char name[64];
        ASSERT_OK(ferry_device_describe(parts[i], &info));
        snprintf(name, sizeof name, "%s/%dof2", device_info()->name, i + 1);
        ck_assert_str_eq(info->name, name);
        ASSERT(info->parent == whole && info->cores >= 1 && again[i] == parts[i]);
        cores += info->cores;
    }
    ck_assert_int_le(cores, device_info()->cores);
    release_both(parts);
    release_both(again);
}

TEST(a_count_that_cannot_be_met_is_refused)
{
    ferry_device *parts[2];
    split_in_two(parts);
    release_both(parts);
    const int too_many = device_info()->cores + 1;
    ferry_device **many = allocate((size_t)too_many * sizeof *many);
    ASSERT_FAILS(ferry_device_split(NULL, 0, many), FERRY_ERROR_ARGUMENT, "0");
    ASSERT_FAILS(ferry_device_split(NULL, -1, many), FERRY_ERROR_ARGUMENT, "-1");
    ASSERT_FAILS(ferry_device_split(NULL, too_many, many), FERRY_ERROR_LIMIT);
    ASSERT_FAILS(ferry_device_split(NULL, INT_MAX, many), FERRY_ERROR_LIMIT);
    ASSERT(many[0] == NULL);
    free((void *)many);
}

TEST_EACH(parts_share_memory_and_mappings_and_data_orders_their_work, GATE_KINDS)
{
    ferry_device *parts[2];
    split_in_two(parts);
    ferry_queue *queues[] = {queue_on(parts[0]), queue_on(parts[1])};
    struct array mapped = new_array(MAPPED, N, 0);
    ferry_buffer *buffer;
    ASSERT_OK(ferry_buffer_create(parts[1], mapped.span.bytes, &buffer));
    const ferry_span span = FERRY_BUFFER(buffer, int32_t, 0, N);
    ASSERT(ferry_is_present(parts[1], FERRY_ARRAY(mapped.host, N)));
    struct gate *gate = hold(queues[0], variant);
    ASSERT_OK(FERRY_LAUNCH(queues[0], kernel("count_up"), ALL, span, 20));
    ASSERT_OK(FERRY_LAUNCH(queues[1], kernel("assign"), ALL, mapped.host, span));
    ASSERT_HELD(queues[1]);
    gate_open(gate);
    ASSERT_SPAN_COUNTS(mapped.span, 20);
    ferry_buffer_release(buffer);
    release_array(mapped);
    ferry_queue_release(queues[0]);
    ferry_queue_release(queues[1]);
    release_both(parts);
}

TEST_EACH(a_part_works_while_its_sibling_is_held, GATE_KINDS)
{
    ferry_device *parts[2];
    split_in_two(parts);
    ferry_queue *gated = queue_on(parts[0]);
    struct array data = new_array(BUFFER, N, 0);
    struct gate *gate = hold(gated, variant);
    int64_t total;
    ASSERT_OK(ferry_device_use(parts[1]));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("total"), ALL, data.span, &total));
    ASSERT_OK(ferry_device_wait(parts[1]));
    ASSERT_OK(ferry_device_use(NULL));
    ck_assert_int_eq(total, N * (N - 1) / 2);
    gate_open(gate);
    release_array(data);
    ferry_queue_release(gated);
    release_both(parts);
}

TEST(a_device_counts_and_waits_for_the_work_of_its_parts)
{
    ferry_device *parts[2];
    split_in_two(parts);
    ferry_queue *queue = queue_on(parts[1]);
    struct array data = new_array(PAGEABLE, N, 0);
    uint64_t before[2];
    uint64_t after[2];
    const uint64_t launches = counter(FERRY_COUNT_LAUNCHES);
    for (int i = 0; i < 2; i++)
        ASSERT_OK(ferry_counter_read(parts[i], FERRY_COUNT_LAUNCHES, &before[i]));
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, data.span, 1));
    ck_assert_uint_eq(settled(FERRY_COUNT_LAUNCHES), launches + 1);
    ASSERT_COUNTS(data.host, N, 1);
    for (int i = 0; i < 2; i++)
        ASSERT_OK(ferry_counter_read(parts[i], FERRY_COUNT_LAUNCHES, &after[i]));
    ASSERT(after[0] == before[0] && after[1] == before[1] + 1);
    release_array(data);
    ferry_queue_release(queue);
    release_both(parts);
}

TEST_EACH(a_released_part_finishes_its_work_and_takes_no_more, GATE_KINDS)
{
    ferry_device *parts[2];
    split_in_two(parts);
    ferry_queue *queue = queue_on(parts[0]);
    struct array data = new_array(PAGEABLE, N, 0);
    struct gate *gate = hold(queue, variant);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, data.span, 1));
    ferry_queue_release(queue);
    release_both(parts);
    ASSERT_FAILS(ferry_queue_create(parts[0], &queue), FERRY_ERROR_STATE, "release");
    gate_open(gate);
    ASSERT_SPAN_COUNTS(data.span, 1);
    release_array(data);
}

TEST(a_graph_replays_and_loops_on_any_part)
{
    ferry_device *parts[2];
    split_in_two(parts);
    ferry_queue *queues[] = {queue_on(parts[0]), queue_on(parts[1]), new_queue()};
    struct array data = new_array(BUFFER, N, 20);
    ferry_graph *graph;
    ASSERT_OK(ferry_graph_begin(queues[0]));
    ASSERT_OK(FERRY_LAUNCH(queues[0], kernel("add"), ALL, data.span, -1));
    ASSERT_OK(ferry_graph_end(queues[0], &graph));
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        ASSERT_OK(ferry_graph_launch(queues[i], graph));
    ferry_loop_result result;
    const ferry_loop loop = {part_of(data, 0, 1), FERRY_WHILE_NONZERO, 0, 100};
    ASSERT_OK(ferry_graph_loop(queues[1], graph, loop, &result));
    ASSERT_OK(ferry_queue_wait(queues[1]));
    ck_assert_int_eq(result.turns, 17);
    ASSERT_SPAN_COUNTS(data.span, 0);
    ferry_graph_release(graph);
    release_array(data);
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        ferry_queue_release(queues[i]);
    release_both(parts);
}

struct place {
    const ferry_device_info *device;
    cpu_set_t mask;
};

static int note_place(const ferry_native *native, void *context)
{
    struct place *place = context;
    place->device = native->device;
    return sched_getaffinity(0, sizeof place->mask, &place->mask);
}

TEST(native_calls_on_the_cpu_run_under_the_disjoint_masks_of_their_parts)
{
    if (!backend_is("cpu"))
        test_skip("only the CPU device has masks");
    ferry_device *parts[2];
    struct place places[2];
    split_in_two(parts);
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(ferry_device_use(parts[i]));
        ASSERT_OK(ferry_native_call(FERRY_SYNC, NULL, note_place, &places[i], NULL, 0));
        const ferry_device_info *info = device_info();
        ASSERT(places[i].device == info && CPU_COUNT(&places[i].mask) == info->cpu_count);
        for (int cpu = 0; cpu < info->cpu_count; cpu++)
            ASSERT(CPU_ISSET((size_t)info->cpus[cpu], &places[i].mask));
    }
    ASSERT_OK(ferry_device_use(NULL));
    CPU_AND(&places[0].mask, &places[0].mask, &places[1].mask);
    ASSERT(CPU_COUNT(&places[0].mask) == 0);
    release_both(parts);
}

struct spread {
    pthread_barrier_t all_placed;
    struct place places[4];
    struct array shared;
};

static void work_where_placed(int index, void *context)
{
    struct spread *spread = context;
    ASSERT_OK(ferry_native_call(FERRY_SYNC, NULL, note_place, &spread->places[index], NULL, 0));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, spread->shared.span, 1));
    pthread_barrier_wait(&spread->all_placed);
}

TEST_ALONE(the_setting_spreads_threads_evenly_over_the_parts)
{
    setenv("FERRY_PARTITIONS", " 2", 1);
    cpu_set_t mask;
    ASSERT(sched_getaffinity(0, sizeof mask, &mask) == 0);
    skip_unless_split(ferry_queue_wait(FERRY_SYNC), CPU_COUNT(&mask));
    struct spread spread = {.shared = new_array(MAPPED, N, 0)};
    pthread_barrier_init(&spread.all_placed, NULL, 4);
    run_threads(4, work_where_placed, &spread);
    pthread_barrier_destroy(&spread.all_placed);
    int on_first = 0;
    for (int i = 0; i < 4; i++) {
        ASSERT(strstr(spread.places[i].device->name, "of2") != NULL);
        on_first += strstr(spread.places[i].device->name, "/1of2") != NULL;
    }
    ck_assert_int_eq(on_first, 2);
    ASSERT_SPAN_COUNTS(spread.shared.span, 4);
    release_array(spread.shared);
}

TEST_ALONE(the_setting_is_named_when_it_asks_for_too_many)
{
    setenv("FERRY_BACKEND", "cpu", 1);
    unsetenv("FERRY_DEVICE");
    setenv("FERRY_PARTITIONS", "100000", 1);
    ASSERT_FAILS(ferry_queue_wait(FERRY_SYNC), FERRY_ERROR_LIMIT, "FERRY_PARTITIONS", "100000");
}

static void count_on_new_queues(int index, void *part)
{
    ferry_queue *queues[16];
    int32_t data[N];
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        queues[i] = queue_on(part);
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        const int32_t first = 100 * index + (int32_t)i;
        ASSERT_OK(FERRY_LAUNCH(queues[i], kernel("count_up"), ALL, FERRY_ARRAY(data, N), first));
        ASSERT_OK(ferry_queue_wait(queues[i]));
        ASSERT_COUNTS(data, N, first);
        ferry_queue_release(queues[i]);
    }
}

TEST(threads_make_queues_on_one_part_at_once)
{
    ferry_device *parts[2];
    split_in_two(parts);
    run_threads(4, count_on_new_queues, parts[1]);
    release_both(parts);
}
