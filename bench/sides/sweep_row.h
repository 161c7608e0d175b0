/* The inner loop of a Jacobi sweep, for the sides that compute on the host. */
#ifndef BENCH_SWEEP_ROW_H
#define BENCH_SWEEP_ROW_H

#include <math.h>

/* Sweeps row j, and returns the larger of `change` and the row's largest change. A comparison
 * vectorises where the textbook's fmax does not. */
static inline double sweep_row(const double *restrict u, double *restrict v, long n, long j,
                               double change)
{
#pragma omp simd reduction(max : change)
    for (long at = j * n + 1; at < j * n + n - 1; at++) {
        const double mean = 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
        const double step = fabs(mean - u[at]);
        v[at] = mean;
        change = step > change ? step : change;
    }
    return change;
}

#endif
