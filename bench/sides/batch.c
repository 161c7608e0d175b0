/* The data and the check of the batch problem. */
#include "bench/sides/batch.h"

#include <stdatomic.h>

#include "bench/sides/data.h"

enum { SPACING = 4099, CHECK_EVERY = 11 };

static struct matrix matrices[MATRICES];
static atomic_int taken;

static size_t entry_count(void)
{
    return (size_t)(job.size * job.size);
}

static size_t pivot_bytes(void)
{
    return (size_t)(job.size + 1) * sizeof(int);
}

const struct matrix *batch_take(void)
{
    const int index = atomic_fetch_add(&taken, 1);
    return index < MATRICES ? &matrices[index] : NULL;
}

void batch_call(ferry_queue *queue, const struct matrix *matrix, ferry_native_function factor,
                void *context)
{
    const ferry_access accesses[] = {
        {FERRY_ARRAY((double *)matrix->entries, entry_count()), FERRY_READ | FERRY_WRITE},
        {ferry_host_span(matrix->pivots, pivot_bytes()), FERRY_WRITE}};
    FERRY_OR_EXIT(ferry_native_call(queue, "getrf", factor, context, accesses, 2));
}

static void prepare_batch(void)
{
    for (int i = 0; i < MATRICES; i++)
        matrices[i] = (struct matrix){side_device_array(entry_count() * sizeof(double)),
                                      side_device_array(pivot_bytes())};
    job.units = 1;
}

static void reset_batch(void)
{
    for (size_t i = 0; i < MATRICES; i++)
        random_fill_device(matrices[i].entries, i * SPACING, entry_count());
    atomic_store(&taken, 0);
}

/* Compares P A x with L U x for a random x, which costs no more than reading the factors. */
static void check_factors(size_t index, const double *factors, const int *pivots)
{
    const size_t n = (size_t)job.size;
    double *expected = side_host_array(3 * n * sizeof(double));
    double *upper = expected + n, *found = upper + n;
    for (size_t i = 0; i < 3 * n; i++)
        expected[i] = 0;
    for (size_t column = 0; column < n; column++) {
        const double x = random_real(column);
        for (size_t row = 0; row < n; row++)
            expected[row] += random_real(index * SPACING + column * n + row) * x;
        for (size_t row = 0; row <= column; row++)
            upper[row] += factors[column * n + row] * x;
    }
    for (size_t column = 0; column < n; column++) {
        const size_t pivot = (size_t)pivots[column] - 1;
        if (pivot < column || pivot >= n)
            side_fail("wrong result: matrix %zu has the pivot %d", index, pivots[column]);
        const double swapped = expected[pivot];
        expected[pivot] = expected[column];
        found[column] += upper[column];
        expect_near("the product of matrix", index, found[column], swapped, 1e-9);
        for (size_t row = column + 1; row < n; row++)
            found[row] += factors[column * n + row] * upper[column];
    }
}

static void check_batch(void)
{
    for (size_t i = 0; i < MATRICES; i++) {
        const int *pivots = copy_to_host(matrices[i].pivots, pivot_bytes());
        expect_near("the info of matrix", i, pivots[job.size], 0, 0);
        if (i % CHECK_EVERY == (MATRICES - 1) % CHECK_EVERY)
            check_factors(i, copy_to_host(matrices[i].entries, entry_count() * sizeof(double)),
                          pivots);
    }
}

const struct problem batch_problem = {prepare_batch, check_batch, reset_batch};
