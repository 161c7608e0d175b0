/* The batch problem: LU factorisations of many matrices of order job.size, by all threads. */
#ifndef BENCH_BATCH_H
#define BENCH_BATCH_H

#include <ferry.h>

#include "bench/sides/side.h"

enum { MATRICES = 200 };

/* Device arrays: doubles by column, and LAPACK's pivots followed by its `info`. */
struct matrix {
    void *entries, *pivots;
};

extern const struct problem batch_problem;

/* The next matrix that no thread has taken, or NULL. */
const struct matrix *batch_take(void);

/* Ferry's side: a native call whose addresses are a matrix's entries and its pivots. */
void batch_call(ferry_queue *queue, const struct matrix *matrix, ferry_native_function factor,
                void *context);

#endif
