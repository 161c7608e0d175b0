/* The StarPU peer, on the CPU's cores. */
#include <starpu.h>
#include <stdlib.h>
#include <string.h>

#include "bench/sides/host_side.h"
#include "bench/sides/problems.h"
#include "bench/sides/sweep_row.h"

#define STARPU(call) require(call, #call)
static void require(int status, const char *call)
{
    if (status != 0)
        side_fail("%s: %s", call, strerror(-status));
}

static void start_runtime(void)
{
    static bool started;
    struct starpu_conf conf;
    if (started)
        return;
    STARPU(starpu_conf_init(&conf));
    conf.ncuda = 0;
    conf.nopencl = 0;
    STARPU(starpu_init(&conf));
    atexit(starpu_shutdown);
    started = true;
}

static starpu_data_handle_t words;

static void count_words(void *buffers[], void *argument)
{
    (void)argument;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    uint32_t *x = (uint32_t *)STARPU_VECTOR_GET_PTR(buffers[0]);
    for (int i = 0; i < COUNTERS; i++)
        x[i] += STEP;
}

static void unregister(void *handle)
{
    starpu_data_unregister(handle);
}

static void start_count(void)
{
    start_runtime();
    starpu_vector_data_register(&words, STARPU_MAIN_RAM, (uintptr_t)counters[0], COUNTERS,
                                sizeof(uint32_t));
    side_defer(unregister, words);
}

static void submit_counts(long count, bool blocking)
{
    static struct starpu_codelet codelet = {
        .cpu_funcs = {count_words}, .nbuffers = 1, .modes = {STARPU_RW}};
    for (long i = 0; i < count; i++) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &codelet;
        task->handles[0] = words;
        task->synchronous = blocking;
        STARPU(starpu_task_submit(task));
    }
    STARPU(starpu_task_wait_for_all());
}

static void repeat_launch(long count)
{
    submit_counts(count, false);
}

static void repeat_blocking(long count)
{
    submit_counts(count, true);
}

/* One task for each worker, on a band of rows. The wait between sweeps orders them, which costs
 * less than registered tiles with halos would. */
static struct band {
    _Alignas(128) long first, end;
    double change;
} bands[STARPU_NMAXWORKERS];

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
sweep_band(void *buffers[], void *argument)
{
    (void)buffers;
    struct band *band = argument;
    double change = 0;
    for (long j = band->first; j < band->end; j++)
        change = sweep_row(grid.u, grid.v, grid.n, j, change);
    band->change = change;
}

static void repeat_sweep(long count)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {sweep_band}};
    const long workers = starpu_cpu_worker_get_count(), rows = grid.n - 2;
    for (long repeat = 0; repeat < count; repeat++) {
        for (long i = 0; i < workers; i++) {
            struct starpu_task *task = starpu_task_create();
            bands[i] = (struct band){1 + rows * i / workers, 1 + rows * (i + 1) / workers, 0};
            task->cl = &codelet;
            task->cl_arg = &bands[i];
            task->execute_on_a_specific_worker = 1;
            task->workerid = (unsigned)i;
            STARPU(starpu_task_submit(task));
        }
        STARPU(starpu_task_wait_for_all());
        grid.change = 0;
        for (long i = 0; i < workers; i++)
            grid.change = fmax(grid.change, bands[i].change);
        grid_swap();
    }
}

const struct work works[] = {
    {"launch", &counting_problem, &host_memory, start_count, repeat_launch, NULL},
    {"blocking", &counting_problem, &host_memory, start_count, repeat_blocking, NULL},
    {"jacobi", &sweep_problem, &host_memory, start_runtime, repeat_sweep, NULL},
    {0},
};
