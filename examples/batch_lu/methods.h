/* The ways to factor matrices. */
#ifndef BATCH_LU_METHODS_H
#define BATCH_LU_METHODS_H

#include <ferry.h>

/* Column-major n by n matrices and their pivots, mapped on the device. */
struct batch {
    double *matrices;
    int32_t *pivots;
    long count;
    int n;
};

struct method {
    const char *name;
    const char *backend; /* that it needs; NULL for any */

    /* Each is called with the partition as the thread's device, though not all by one thread.
     * `state` is what `start` returned. `factor` queues the work on FERRY_ASYNC, and `stop` comes
     * after a wait. */
    void *(*start)(int n);
    void (*factor)(void *state, struct batch batch);
    void (*stop)(void *state);
};

extern const struct method portable_method, lapack_method, cusolver_method;

static inline struct batch batch_slice(struct batch batch, long first, long end)
{
    return (struct batch){batch.matrices + first * batch.n * batch.n,
                          batch.pivots + first * batch.n, end - first, batch.n};
}

static inline ferry_span batch_matrices(struct batch batch)
{
    return FERRY_ARRAY(batch.matrices, batch.count * batch.n * batch.n);
}

static inline ferry_span batch_pivots(struct batch batch)
{
    return FERRY_ARRAY(batch.pivots, batch.count * batch.n);
}

#endif
