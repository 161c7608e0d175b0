/* The problems of a dense and a sparse matrix product. A `void *` is an array of the device. */
#ifndef BENCH_PRODUCTS_H
#define BENCH_PRODUCTS_H

#include "bench/sides/side.h"

/* A repeat sets c = a b, for row-major float matrices of order job.size. A team computes a square
 * of c with the side PRODUCT_TILE. */
enum { PRODUCT_TILE = 128 };
extern struct dense {
    void *a, *b, *c;
} dense;
extern const struct problem dense_problem;

/* A repeat sets y = A x, where A joins each point of a cube of side job.size to the 27 points
 * around it. A is in compressed rows, with 32-bit indices and random doubles. */
extern struct sparse {
    void *starts, *columns, *values, *x, *y;
    long rows, entries;
} sparse;
extern const struct problem sparse_problem;

#endif
