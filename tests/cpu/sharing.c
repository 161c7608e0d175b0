/* How queues share the workers, and what waiting threads and idle workers do. */
#include <fenv.h>
#include <glob.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/cpu/hook.h"
#include "tests/support/gate.h"

static ferry_queue *new_queue(void)
{
    ferry_queue *queue;
    ASSERT_OK(ferry_queue_create(NULL, &queue));
    return queue;
}

static void finish(ferry_queue *queue)
{
    ASSERT_OK(ferry_queue_wait(queue));
    ferry_queue_release(queue);
}

static void count(int64_t index, void *counter)
{
    (void)index;
    ++*(atomic_int *)counter;
}

static int count_natively(const ferry_native *native, void *counter)
{
    (void)native;
    count(0, counter);
    return 0;
}

/* Nobody waits for the second queue, so nobody helps it. */
TEST_ALONE(a_queue_runs_while_a_kernel_holds_every_worker)
{
    const int cores = info_of(NULL)->cores;
    struct trap trap = {0};
    ferry_queue *held = new_queue();
    hook_launch(held, cores, hook_trap, &trap);
    hook_await(&trap.caught, cores);
    atomic_int counter = 0;
    hook_launch(FERRY_ASYNC, 1000, count, &counter);
    ASSERT_OK(ferry_native_call(FERRY_ASYNC, NULL, count_natively, &counter, NULL, 0));
    hook_await(&counter, 1001);
    trap.is_open = 1;
    finish(held);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
}

static int trap_natively(const ferry_native *native, void *trap)
{
    (void)native;
    hook_trap(0, trap);
    return 0;
}

TEST_EACH(more_queues_than_cores_can_block_at_once, 2)
{
    const int queues = info_of(NULL)->cores + 5;
    struct trap trap = {0};
    for (int i = 0; i < queues; i++) {
        ferry_queue *queue = new_queue();
        if (variant == 0)
            hook_launch(queue, 1, hook_trap, &trap);
        else
            ASSERT_OK(ferry_native_call(queue, NULL, trap_natively, &trap, NULL, 0));
        ferry_queue_release(queue);
    }
    hook_await(&trap.caught, queues);
    trap.is_open = 1;
    ASSERT_OK(ferry_device_wait(NULL));
}

TEST(a_wait_for_an_event_stays_out_of_later_work)
{
    ferry_queue *queue = new_queue();
    for (int turn = 0; turn < 50; turn++) {
        struct trap trap = {0};
        atomic_int counter = 0;
        ferry_event event;
        hook_launch(queue, 100 * turn + 1, count, &counter);
        ASSERT_OK(ferry_event_record(queue, &event));
        hook_launch(queue, 64, hook_trap, &trap);
        ASSERT_OK(ferry_event_wait(event));
        ASSERT(counter == 100 * turn + 1);
        trap.is_open = 1;
        ASSERT_OK(ferry_queue_wait(queue));
    }
    finish(queue);
}

/* Work that goes on until a second thread has joined in. */
struct crowd {
    _Atomic(const void *) first;
    atomic_bool has_second;
};

static void work_until_helped(int64_t index, void *context)
{
    (void)index;
    static _Thread_local char self;
    struct crowd *crowd = context;
    const void *first = NULL;
    if (!atomic_compare_exchange_strong(&crowd->first, &first, &self) && first != &self)
        crowd->has_second = true;
    int rounds = 0;
    if (!crowd->has_second)
        hook_pause(&rounds);
}

static void do_nothing(int64_t index, void *context)
{
    (void)index;
    (void)context;
}

static void need_two_cores(void)
{
    if (info_of(NULL)->cores < 2)
        test_skip("this needs two cores");
}

TEST(a_kernel_that_was_light_is_shared_when_it_turns_heavy)
{
    need_two_cores();
    for (int turn = 0; turn < 100; turn++)
        hook_launch(FERRY_SYNC, 500, do_nothing, NULL);
    struct crowd crowd = {0};
    hook_launch(FERRY_SYNC, 500, work_until_helped, &crowd);
    ASSERT(crowd.has_second);
}

static void work_until_stopped(int64_t index, void *context)
{
    (void)index;
    struct trap *trap = context;
    int rounds = 0;
    trap->caught++;
    if (!trap->is_open)
        hook_pause(&rounds);
}

/* The first queue has every core, and work for each that outlasts the second's. */
TEST_ALONE(a_second_busy_queue_gets_a_share_of_the_workers)
{
    const int cores = info_of(NULL)->cores;
    if (cores < 4)
        test_skip("this needs four cores");
    struct trap trap = {0};
    ferry_queue *first = new_queue();
    ferry_queue *second = new_queue();
    hook_launch(first, (int64_t)cores * 1280, work_until_stopped, &trap);
    hook_await(&trap.caught, cores);
    struct crowd crowd = {0};
    hook_launch(second, 500, work_until_helped, &crowd);
    finish(second);
    trap.is_open = 1;
    finish(first);
    ASSERT(crowd.has_second);
}

static const char sum_source[] = FERRY_SOURCE(
    FERRY_KERNEL(sum, index(i), reduce_sum(float, total)) {
        *total += (float)(i % 2 * 2 - 1) * (float)(i % 1013) / (float)(i % 97 + 3);
    }

    FERRY_KERNEL(divide, index(i), value(float, x), reduce_min(float, least),
                 reduce_max(float, most)) {
        *least = ferry_min(*least, 1 / x);
        *most = ferry_max(*most, 1 / x);
    }

    FERRY_TEAM_KERNEL(deep, index(t), reduce_sum(int64_t, total), shared(int64_t, tile, 30000)) {
        FERRY_FOR_LANES (k, 30000)
            tile[k] = t;
        FERRY_FOR_LANES (k, 30000)
            *total += tile[29999 - k];
    });

static ferry_kernel *find_kernel(ferry_program **program, const char *name)
{
    ferry_kernel *kernel;
    ASSERT_OK(ferry_program_create(sum_source, NULL, program));
    ASSERT_OK(ferry_program_kernel(*program, name, &kernel));
    return kernel;
}

TEST_ALONE(a_sum_has_the_same_bits_however_many_cores_are_free)
{
    static const int64_t counts[] = {3, 100, 5000, 3000001};
    ferry_program *program;
    ferry_kernel *sum = find_kernel(&program, "sum");
    float helped[COUNT_OF(counts)];
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, sum, ferry_range1(0, counts[i]), &helped[i]));
    struct trap trap = {0};
    ferry_queue *held = new_queue();
    hook_launch(held, info_of(NULL)->cores, hook_trap, &trap);
    hook_await(&trap.caught, info_of(NULL)->cores);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        float alone;
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, sum, ferry_range1(0, counts[i]), &alone));
        ASSERT(alone == helped[i]);
    }
    trap.is_open = 1;
    finish(held);
    ferry_program_release(program);
}

static void check_division(ferry_kernel *divide, ferry_queue *queue, float x, float quotient)
{
    float least;
    float most;
    ASSERT_OK(FERRY_LAUNCH(queue, divide, ferry_range1(0, 100000), x, &least, &most));
    ASSERT_OK(ferry_queue_wait(queue));
    ASSERT_THAT(least == quotient && most == quotient, "1 / %g gave %a to %a", (double)x,
                (double)least, (double)most);
}

/* The device's threads start from this one, and this one helps them. */
TEST_ALONE(a_kernel_ignores_the_floating_point_modes_of_the_program)
{
    fesetround(FE_DOWNWARD);
    feenableexcept(FE_DIVBYZERO);
    const int traps = fegetexcept();
    ferry_program *program;
    ferry_kernel *divide = find_kernel(&program, "divide");
    check_division(divide, FERRY_SYNC, 3, 0x1.555556p-2F);
    check_division(divide, FERRY_SYNC, 0, INFINITY);
    /* A spare thread goes on from a native call to what is queued behind it. */
    struct trap trap = {0};
    float least;
    float most;
    ASSERT_OK(ferry_native_call(FERRY_ASYNC, NULL, trap_natively, &trap, NULL, 0));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, divide, ferry_range1(0, 1), 3, &least, &most));
    trap.is_open = 1;
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ASSERT(least == 0x1.555556p-2F);
    ASSERT(fegetround() == FE_DOWNWARD && fegetexcept() == traps);
    ferry_program_release(program);
}

static void *launch_deep(void *kernel)
{
    int64_t total;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, (ferry_kernel *)kernel, ferry_range1(0, 100), &total));
    ASSERT(total == INT64_C(4950) * 30000);
    return NULL;
}

TEST(large_shared_arrays_stay_off_a_callers_small_stack)
{
    ferry_program *program;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)192 * 1024);
    ASSERT(pthread_create(&thread, &attributes, launch_deep, find_kernel(&program, "deep")) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    ferry_program_release(program);
}

static void take_turn(int64_t index, void *context)
{
    int *turn = context;
    (void)index;
    ++*turn;
}

TEST(thousands_of_commands_queue_behind_a_gate)
{
    enum { LAUNCHES = 500, REPLAYS = 40 };
    int turn = 0;
    ferry_graph *graph;
    ferry_queue *queue = new_queue();
    ASSERT_OK(ferry_graph_begin(queue));
    for (int i = 0; i < LAUNCHES; i++)
        hook_launch(queue, 1, take_turn, &turn);
    ASSERT_OK(ferry_graph_end(queue, &graph));
    struct gate *gate = gate_close(queue, DEVICE_GATE);
    for (int i = 0; i < REPLAYS; i++)
        ASSERT_OK(ferry_graph_launch(queue, graph));
    ASSERT(turn == 0);
    gate_open(gate);
    finish(queue);
    ASSERT(turn == LAUNCHES * REPLAYS);
    ferry_graph_release(graph);
}

static bool has_main_thread_ended(void)
{
    char text[256] = "";
    FILE *file = fopen("/proc/self/stat", "r");
    const bool has_ended =
        file != NULL && fgets(text, sizeof text, file) != NULL && strstr(text, ") Z ") != NULL;
    if (file != NULL)
        fclose(file);
    return has_ended;
}

static void *launch_last(void *unused)
{
    (void)unused;
    for (int rounds = 0; !has_main_thread_ended();)
        hook_pause(&rounds);
    atomic_int counter = 0;
    hook_launch(FERRY_SYNC, 10, count, &counter);
    _exit(counter == 10 ? EXIT_SUCCESS : EXIT_FAILURE);
}

TEST_ALONE(a_kernel_is_built_after_the_main_thread_has_ended)
{
    const pid_t child = fork();
    if (child == 0) {
        pthread_t thread;
        ASSERT(pthread_create(&thread, NULL, launch_last, NULL) == 0);
        pthread_exit(NULL);
    }
    int status;
    ASSERT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static const char wide_source[] = FERRY_SOURCE(typedef struct { char bytes[16384]; } page;

                                               FERRY_KERNEL(wide, index(i), value(page, text)){});

/* Commands are made under their queue's lock, which other threads need in order to allocate. */
TEST(a_command_never_waits_for_room_behind_a_gate)
{
    enum { LAUNCHES = 10, REPLAYS = 200 };
    static const struct {
        char bytes[16384];
    } page;
    ferry_program *program;
    ferry_kernel *wide;
    ferry_graph *graph;
    ferry_queue *queue = new_queue();
    ASSERT_OK(ferry_program_create(wide_source, NULL, &program));
    ASSERT_OK(ferry_program_kernel(program, "wide", &wide));
    ASSERT_OK(ferry_graph_begin(queue));
    for (int i = 0; i < LAUNCHES; i++)
        ASSERT_OK(FERRY_LAUNCH(queue, wide, ferry_range1(0, 1), FERRY_VALUE(page)));
    ASSERT_OK(ferry_graph_end(queue, &graph));
    struct gate *gate = gate_close(queue, DEVICE_GATE);
    for (int i = 0; i < REPLAYS; i++)
        ASSERT_OK(ferry_graph_launch(queue, graph));
    gate_open(gate);
    finish(queue);
    ferry_graph_release(graph);
    ferry_program_release(program);
}

/* How often Ferry's threads have gone to sleep, or -1 if one is awake. */
static long count_sleeps(void)
{
    glob_t threads;
    long sleeps = 0;
    bool is_awake = false;
    ASSERT(glob("/proc/self/task/*/status", 0, NULL, &threads) == 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char text[8192] = "";
        FILE *file = fopen(threads.gl_pathv[i], "r");
        if (file == NULL)
            continue;
        const size_t length = fread(text, 1, sizeof text - 1, file);
        fclose(file);
        if (length == 0 || strstr(text, "Name:\tferry-") == NULL)
            continue;
        const char *switches = strstr(text, "\nvoluntary_ctxt_switches:");
        sleeps += 1 + (switches != NULL ? strtol(strchr(switches, ':') + 1, NULL, 10) : 0);
        is_awake |= strstr(text, "State:\tS") == NULL;
    }
    globfree(&threads);
    ASSERT(sleeps > 0);
    return is_awake ? -1 : sleeps;
}

/* With nothing queued, and with one queue behind another that is gated. */
TEST_EACH_ALONE(idle_threads_fall_asleep_and_stay_so, 2)
{
    atomic_int counter = 0;
    hook_launch(FERRY_SYNC, 100000, count, &counter);
    struct gate *gate = NULL;
    if (variant == 1) {
        ferry_event event;
        ferry_queue *gated = new_queue();
        gate = gate_close(gated, DEVICE_GATE);
        ASSERT_OK(ferry_event_record(gated, &event));
        ASSERT_OK(ferry_queue_after(FERRY_ASYNC, event));
        hook_launch(FERRY_ASYNC, 1, count, &counter);
        ferry_queue_release(gated);
    }
    long last = -1;
    for (int rounds = 0, quiet = 0; quiet < 50; hook_pause(&rounds)) {
        const long sleeps = count_sleeps();
        quiet = sleeps >= 0 && sleeps == last ? quiet + 1 : 0;
        last = sleeps;
    }
    if (gate != NULL)
        gate_open(gate);
    hook_await(&counter, 100000 + variant);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
}
