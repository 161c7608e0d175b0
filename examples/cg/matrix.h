/* One rank's rows of a square sparse matrix, and the two ways to get them. */
#ifndef CG_MATRIX_H
#define CG_MATRIX_H

#include <stdbool.h>
#include <stdint.h>

/* Compressed sparse rows: row i holds the entries from starts[i] up to starts[i + 1]. */
struct csr {
    int32_t rows;
    int32_t *starts;
    int32_t *columns;
    double *values;
};

struct matrix {
    int32_t order;  /* rows of the whole matrix */
    int32_t first;  /* the first row of this rank */
    struct csr own; /* its rows, with columns numbered as in the whole matrix */
};

/* Why a step failed, for the user. Empty if it did not. */
struct problem {
    char text[1024];
};

/* Rank `rank` of `ranks` owns the rows from first_row(rank) up to first_row(rank + 1). */
int32_t first_row(int32_t order, int rank, int ranks);

struct csr csr_create(int32_t rows, int64_t entries);
void csr_release(struct csr *csr);

/* The 27-point operator on a cube of side^3 points: 26 on the diagonal, -1 for each neighbour. */
bool matrix_generate(long side, int rank, int ranks, struct matrix *matrix,
                     struct problem *problem);

/* Reads a Matrix Market file. Each rank checks all of it, and keeps its own rows. */
bool matrix_read(const char *path, int rank, int ranks, struct matrix *matrix,
                 struct problem *problem);

#endif
