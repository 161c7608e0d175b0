/* The batch on the CPU, one matrix to a core: by plain threads, and through Ferry's partitions. */
#include "bench/sides/batch.h"
#include "bench/sides/ferry_side.h"
#include "bench/sides/host_side.h"

void dgetrf_(const int *rows, const int *columns, double *entries, const int *stride, int *pivots,
             int *info);

static void factor(double *entries, int *pivots)
{
    const int n = (int)job.size;
    dgetrf_(&n, &n, entries, &n, pivots, pivots + n);
}

static void repeat_plain(long count)
{
    (void)count;
    for (const struct matrix *matrix; (matrix = batch_take()) != NULL;)
        factor(matrix->entries, matrix->pivots);
}

static ferry_device *parts[MOST_THREADS];

static void release_part(void *part)
{
    ferry_device_release(part);
}

static void start_ferry(void)
{
    FERRY_OR_EXIT(ferry_device_split(job_device(), job.threads, parts));
    for (int i = 0; i < job.threads; i++)
        side_defer(release_part, parts[i]);
}

static int factor_natively(const ferry_native *native, void *context)
{
    (void)context;
    factor(native->addresses[0].pointer, native->addresses[1].pointer);
    return 0;
}

static void repeat_ferry(long count)
{
    (void)count;
    FERRY_OR_EXIT(ferry_device_use(parts[side_thread]));
    for (const struct matrix *matrix; (matrix = batch_take()) != NULL;)
        batch_call(FERRY_SYNC, matrix, factor_natively, NULL);
    FERRY_OR_EXIT(ferry_device_use(NULL));
}

const struct work works[] = {
    {"batch", &batch_problem, &mapped_memory, start_ferry, repeat_ferry, NULL},
    {"batch-plain", &batch_problem, &host_memory, NULL, repeat_plain, NULL},
    {0},
};
