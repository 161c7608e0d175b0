/* The problems that the sides share. A `void *` here is an array of the side's device. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include <stdint.h>

#include "bench/sides/side.h"

/* The tiny kernel adds STEP to COUNTERS words. Each thread has its own, and a repeat is job.size
 * such kernels. */
enum { COUNTERS = 32, COUNTER_BYTES = COUNTERS * sizeof(uint32_t), STEP = 40503 };
extern void *counters[MOST_THREADS];
extern const struct problem counting_problem;

/* A chain of `size` such kernels, a multiple of 20, that take turns among as many places. On a GPU
 * a tiny kernel's time depends on its data's address, by up to a sixth. */
extern const struct problem chain_problem;
uint32_t *chain_place(long link);

/* A repeat sets `out` to `in` plus STEP, for job.size words of host memory, then swaps the two. */
struct region {
    _Alignas(128) uint32_t *in;
    uint32_t *out;
};
extern struct region regions[MOST_THREADS];
extern const struct problem region_problem;
void region_swap(struct region *region);

/* A repeat copies job.size bytes. The side may replace `host`, in its start, by a copy of it. */
extern struct transfer {
    double *host;
    void *device;
    size_t bytes;
} transfer;
extern const struct problem upload_problem, download_problem;

/* A repeat sets c = a, c = a + TRIAD_FACTOR * b or dot[0] = a . b, for arrays of job.size bytes.
 * The grid copy is of job.size squared doubles, and counts as one operation. */
#define TRIAD_FACTOR 3.0
extern struct vectors {
    void *a, *b, *c, *dot;
    long count;
} vectors;
extern const struct problem copy_problem, triad_problem, dot_problem, grid_copy_problem;

/* A sweep sets v's interior to the means of u's neighbours, stores the largest change, and swaps u
 * and v. For sweep_problem a repeat is one sweep. For converge_problem it sweeps until the change
 * is at most TOLERANCE, and counts the sweeps. */
#define TOLERANCE 0.02 /* about 1,100 sweeps of 512 by 512 random cells */
enum { MOST_SWEEPS = 100000 };
extern struct grid {
    void *u, *v;
    long n, sweeps;
    double change;
} grid;
extern const struct problem sweep_problem, converge_problem;
void grid_swap(void);

/* The host's loop of converge_problem, around a side's repeat of sweep_problem. */
void grid_converge(void (*repeat_sweep)(long count));

#endif
