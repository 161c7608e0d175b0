/* OpenACC's `async` queues, and CUDA's streams and memory beside them. */
#include <acc_prof.h>
#include <semaphore.h>
#include <string.h>

#include "tests/openacc/driver.h"

enum { N = 100, LARGE = 1 << 20 };

static void add(int *array, int count, int step, int queue)
{
    (void)queue; /* a clause does not count as a use */
#pragma acc parallel loop copy(array[:count]) async(queue)
    for (int i = 0; i < count; i++)
        array[i] += step;
}

CASE(a_queue_returns_at_once_and_holds_up_no_other)
{
    int a[N];
    int b[N];
    int *large = malloc(LARGE * sizeof *large);
    count_from(0, a, N);
    count_from(0, b, N);
    count_from(5, large, LARGE);
    acc_copyin(large, LARGE * sizeof *large);
    large[0] = 0;
    volatile int *gate = close_gate(1);
    add(a, N, 1, 1);
    acc_copyout_async(large, LARGE * sizeof *large, 1);
    add(b, N, 2, 2);
    acc_wait(2);
    EXPECT(counts_from(2, b, N) && acc_async_test(2));
    EXPECT(!acc_async_test(1) && !acc_async_test_all());
    open_gate((void *)gate);
    while (!acc_async_test(1))
        continue;
    EXPECT(counts_from(1, a, N) && counts_from(5, large, LARGE));
    free(large);
}

/* More queues than a region's clauses have room for on their way to libgomp. */
CASE(a_queue_waits_for_others)
{
    int a[N];
    count_from(0, a, N);
    acc_copyin(a, sizeof a);
    volatile int *gate = close_gate(1);
    add(a, N, 1, 1);
    acc_wait_async(1, 2);
#pragma acc parallel loop present(a) async(70000) wait(3, 4, 5, 6, 7, 8, 9, 2)
    for (int i = 0; i < N; i++)
        a[i] = 2 * a[i] - i;
    EXPECT(!acc_async_test(2) && !acc_async_test(70000));
    open_gate((void *)gate);
    acc_copyout_async(a, sizeof a, 70000);
    acc_wait(70000);
    EXPECT(counts_from(2, a, N));
}

CASE(blocking_work_follows_every_queue)
{
    int a[N];
    count_from(0, a, N);
#pragma acc data copy(a)
    {
        volatile int *gate = close_gate(1);
        add(a, N, 1, 1);
        open_gate_soon(gate);
    }
    EXPECT(counts_from(1, a, N));
}

CASE(memory_outlives_the_queued_regions_that_use_it)
{
    int a[N] = {0};
    acc_copyin(a, sizeof a);
    volatile int *gate = close_gate(1);
    add(a, N, 1, 1);
    open_gate_soon(gate);
    acc_delete(a, sizeof a);
    EXPECT(*gate != 0);
}

CASE(an_upload_reads_its_bytes_at_the_call)
{
    int a[N];
    count_from(0, a, N);
    volatile int *gate = close_gate(1);
    acc_copyin_async(a, sizeof a, 1);
    count_from(9, a, N);
    open_gate((void *)gate);
    acc_copyout(a, sizeof a);
    EXPECT(counts_from(0, a, N));
}

CASE(an_upload_follows_the_download_of_its_bytes)
{
    int a[N];
    count_from(0, a, N);
    open_gate_soon(close_gate(1));
    for (int turn = 0; turn < 10; turn++)
        add(a, N, 1, 1 + turn % 2);
    acc_wait_all();
    EXPECT(counts_from(10, a, N));
}

/* It needs FERRY_DEVICE_MEMORY=16M. */
LONE_CASE(queued_regions_give_their_memory_back)
{
    int *a = calloc(LARGE, sizeof *a);
    int sum = 0;
    acc_copyin(&sum, sizeof sum);
    open_gate_soon(close_gate(1));
    for (int turn = 0; turn < 20; turn++) {
#pragma acc parallel num_gangs(1) create(a[:LARGE]) present(sum) async(1)
        sum += a[turn] = turn;
    }
    acc_copyout(&sum, sizeof sum);
    EXPECT_EQUAL(sum, 190);
    free(a);
}

/* The program's own copy goes between two regions of the queue. */
static void share_stream(int queue, void *stream)
{
    int a[N];
    int b[N] = {0};
    count_from(0, a, N);
    const driver_function copy = find_in_driver("cuMemcpyAsync");
    int *last = pinned(sizeof b);
#pragma acc data copyin(a, b)
    {
        volatile int *gate = close_gate(queue);
        add(a, N, 1, queue);
        copy(acc_deviceptr(b), acc_deviceptr(a), sizeof a, stream);
        add(b, N, 2, queue);
        copy(last, acc_deviceptr(b), sizeof b, stream);
        EXPECT(!acc_async_test(queue));
        open_gate_soon(gate);
        acc_wait(queue);
        EXPECT(counts_from(3, last, N) && acc_async_test(queue));
    }
}

CASE(a_queue_gives_its_stream)
{
    int a[N] = {0};
    add(a, N, 1, 10);
    void *stream = acc_get_cuda_stream(10);
    EXPECT(stream != NULL && acc_get_cuda_stream(10) == stream);
    share_stream(10, stream);
}

CASE(a_queue_takes_a_stream)
{
    void *stream;
    CUDA(cuStreamCreate, &stream, NON_BLOCKING);
    EXPECT_EQUAL(acc_set_cuda_stream(11, stream), 1);
    EXPECT(acc_get_cuda_stream(11) == stream);
    share_stream(11, stream);
}

/* Holds up a stream of the program's, with no work of a queue in it. */
static volatile int *close_gate_in(void *stream, int other_queue)
{
    void *event;
    const driver_function record = find_in_driver("cuEventRecord");
    const driver_function follow = find_in_driver("cuStreamWaitEvent");
    CUDA(cuEventCreate, &event, 0);
    open_gate((void *)close_gate(other_queue));
    void *other = acc_get_cuda_stream(other_queue);
    volatile int *gate = close_gate(other_queue);
    EXPECT_EQUAL(record(event, other) | follow(stream, event, 0), 0);
    return gate;
}

CASE(memory_outlives_the_programs_own_work_in_its_queue)
{
    int a[N];
    int b[N] = {0};
    void *stream;
    count_from(0, a, N);
    int *last = pinned(sizeof a);
    const driver_function copy = find_in_driver("cuMemcpyAsync");
    CUDA(cuStreamCreate, &stream, NON_BLOCKING);
    acc_set_cuda_stream(14, stream);
    void *address = acc_copyin(a, sizeof a);
    volatile int *gate = close_gate_in(stream, 15);
    EXPECT_EQUAL(copy(last, address, sizeof a, stream), 0);
    acc_delete_async(a, sizeof a, 14);
    acc_copyin_async(b, sizeof b, 16);
    open_gate_soon(gate);
    acc_wait(16);
    acc_wait(14);
    EXPECT(counts_from(0, last, N));
    acc_delete(b, sizeof b);
}

static int halves[2][N];
static sem_t is_launched;
static sem_t is_queued;

static void let_other_thread_in(acc_prof_info *directive, acc_event_info *event, acc_api_info *api)
{
    (void)directive;
    (void)event;
    (void)api;
    sem_post(&is_launched);
    sem_wait(&is_queued);
}

/* libgomp calls a tool under a lock, which a thread avoids only if it has turned tools off. */
static void *queue_second_half(void *unused)
{
    acc_prof_unregister(acc_ev_none, NULL, acc_toggle_per_thread);
    sem_post(&is_queued);
    sem_wait(&is_launched);
    open_gate_soon(close_gate(1));
#pragma acc parallel loop copy(halves) async(1)
    for (int i = 0; i < N; i++)
        halves[1][i] = N + i;
    sem_post(&is_queued);
    return unused;
}

/* Two threads' regions share a mapping, and the one that ends last brings all of it back. */
CASE(a_regions_copy_back_follows_what_another_thread_has_queued_meanwhile)
{
    pthread_t other;
    sem_init(&is_launched, 0, 0);
    sem_init(&is_queued, 0, 0);
    acc_prof_register(acc_ev_enqueue_launch_end, let_other_thread_in, acc_reg);
    pthread_create(&other, NULL, queue_second_half, NULL);
    sem_wait(&is_queued);
#pragma acc parallel loop copy(halves)
    for (int i = 0; i < N; i++)
        halves[0][i] = i;
    acc_prof_unregister(acc_ev_enqueue_launch_end, let_other_thread_in, acc_reg);
    pthread_join(other, NULL);
    acc_wait(1);
    EXPECT(counts_from(0, halves[0], N));
    EXPECT(counts_from(N, halves[1], N));
}

/* A library such as cuBLAS uses the default stream, and programs do not wait for it. */
CASE(directives_follow_the_default_stream)
{
    int a[N] = {0};
    int *source = pinned(sizeof a);
    void *event;
    void *context;
    count_from(4, source, N);
    CUDA(cuEventCreate, &event, 0);
    CUDA(cuCtxGetCurrent, &context);
    EXPECT(context == acc_get_current_cuda_context());
    const driver_function record = find_in_driver("cuEventRecord");
    const driver_function follow = find_in_driver("cuStreamWaitEvent");
    const driver_function copy = find_in_driver("cuMemcpyAsync");
    acc_copyin(a, sizeof a);
    acc_update_device_async(a, sizeof a, 12);
    void *stream = acc_get_cuda_stream(12);
    volatile int *gate = close_gate(12);
    EXPECT_EQUAL(record(event, stream) | follow(NULL, event, 0), 0);
    EXPECT_EQUAL(copy(acc_deviceptr(a), source, sizeof a, NULL), 0);
    open_gate_soon(gate);
    acc_copyout_async(a, sizeof a, 13);
    acc_wait(13);
    EXPECT(counts_from(4, a, N));
}

/* What is freed may go to the program at once, which may use it in any stream. */
CASE(a_queued_free_follows_the_default_stream)
{
    int a[N];
    int *target = pinned(sizeof a);
    void *event;
    count_from(0, a, N);
    memset(target, 0, sizeof a);
    CUDA(cuEventCreate, &event, 0);
    const driver_function record = find_in_driver("cuEventRecord");
    const driver_function follow = find_in_driver("cuStreamWaitEvent");
    const driver_function copy = find_in_driver("cuMemcpyAsync");
    acc_copyin_async(a, sizeof a, 16);
    acc_wait(16);
    acc_update_device_async(a, sizeof a, 12);
    void *stream = acc_get_cuda_stream(12);
    volatile int *gate = close_gate(12);
    EXPECT_EQUAL(record(event, stream) | follow(NULL, event, 0), 0);
    EXPECT_EQUAL(copy(target, acc_deviceptr(a), sizeof a, NULL), 0);
    open_gate_soon(gate);
    acc_delete_async(a, sizeof a, 16);
    acc_wait(16);
    EXPECT(counts_from(0, target, N));
    acc_wait(12);
}

static struct {
    int table[LARGE / 32];
    int *seen;
    void *stream;
    driver_function copy, wait;
} shared;

static void read_table(acc_prof_info *directive, acc_event_info *event, acc_api_info *api)
{
    (void)directive;
    (void)event;
    (void)api;
    shared.copy(shared.seen, acc_deviceptr(shared.table), sizeof shared.table, shared.stream);
    shared.wait(shared.stream);
}

static void *use_openacc(void *unused)
{
    acc_free(acc_malloc(1));
    return unused;
}

/* The tool stands for another thread, which finds the table present and gives it to a library. */
CASE(among_threads_a_regions_data_is_there_as_soon_as_it_is_present)
{
    enum { COUNT = sizeof shared.table / sizeof *shared.table };
    int *table = shared.table;
    pthread_t other;
    pthread_create(&other, NULL, use_openacc, NULL);
    pthread_join(other, NULL);
    shared.seen = pinned(sizeof shared.table);
    shared.copy = find_in_driver("cuMemcpyAsync");
    shared.wait = find_in_driver("cuStreamSynchronize");
    CUDA(cuStreamCreate, &shared.stream, NON_BLOCKING);
    acc_prof_register(acc_ev_enqueue_launch_start, read_table, acc_reg);
    for (int turn = 1; turn <= 200; turn++) {
        int last = 0;
        count_from(turn, table, COUNT);
#pragma acc parallel num_gangs(1) copyin(table[:COUNT]) copyout(last)
        last = table[COUNT - 1];
        EXPECT(counts_from(turn, shared.seen, COUNT) && last == turn + COUNT - 1);
    }
    acc_prof_unregister(acc_ev_enqueue_launch_start, read_table, acc_reg);
}

/* Such a copy is the device's alone, so the call does not wait for the queue. */
CASE(memory_that_the_program_pinned_goes_up_in_its_turn)
{
    int *a = pinned(LARGE * sizeof *a);
    acc_create(a, LARGE * sizeof *a);
    volatile int *gate = close_gate(1);
    acc_update_device_async(a, LARGE * sizeof *a, 1);
    add(a, LARGE, 1, 1);
    count_from(0, a, LARGE);
    open_gate((void *)gate);
    acc_copyout(a, LARGE * sizeof *a);
    EXPECT(counts_from(1, a, LARGE));
}

CASE(memory_that_the_program_allocated_can_be_mapped)
{
    int a[N];
    void *device;
    CUDA(cuMemAlloc_v2, &device, sizeof a);
    count_from(0, a, N);
    acc_map_data(a, device, sizeof a);
    acc_update_device(a, sizeof a);
    add(a, N, 1, 1);
    acc_update_self(a, sizeof a);
    acc_unmap_data(a);
    EXPECT(counts_from(1, a, N));
}
