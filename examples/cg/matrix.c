/* Sparse rows, their division among ranks, and the generated problem. */
#include "matrix.h"
#include "../example.h"

#include <unistd.h>

int32_t first_row(int32_t order, int rank, int ranks)
{
    return (int32_t)((int64_t)order * rank / ranks);
}

struct csr csr_create(int32_t rows, int64_t entries)
{
    return (struct csr){rows, allocate((int64_t)rows + 1, sizeof(int32_t)),
                        allocate(entries, sizeof(int32_t)), allocate(entries, sizeof(double))};
}

void csr_release(struct csr *csr)
{
    free(csr->starts);
    free(csr->columns);
    free(csr->values);
}

static bool inside(int32_t coordinate, int32_t side)
{
    return coordinate >= 0 && coordinate < side;
}

static int32_t append_stencil(struct csr *csr, int32_t entry, int32_t point, int32_t side)
{
    for (int32_t neighbour = 0; neighbour < 27; neighbour++) {
        const int32_t z = point / side / side + neighbour / 9 - 1;
        const int32_t y = point / side % side + neighbour / 3 % 3 - 1;
        const int32_t x = point % side + neighbour % 3 - 1;
        if (inside(x, side) && inside(y, side) && inside(z, side)) {
            csr->columns[entry] = (z * side + y) * side + x;
            csr->values[entry] = csr->columns[entry] == point ? 26 : -1;
            entry++;
        }
    }
    return entry;
}

bool matrix_generate(long side, int rank, int ranks, struct matrix *matrix, struct problem *problem)
{
    /* The cube of 1290 is the last that a 32-bit row number can hold. */
    if (side < 1 || side > 1290) {
        snprintf(problem->text, sizeof problem->text, "the side must be from 1 to 1290");
        return false;
    }
    const int32_t order = (int32_t)(side * side * side);
    const int32_t first = first_row(order, rank, ranks);
    const int32_t rows = first_row(order, rank + 1, ranks) - first;
    const double bytes = 27.0 * rows * (sizeof(double) + sizeof(int32_t));
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (rows > INT32_MAX / 27 || bytes > memory) {
        snprintf(problem->text, sizeof problem->text,
                 "a side of %ld gives each rank %.1f GB of matrix, more than %s; use a smaller "
                 "side, or more ranks and nodes",
                 side, bytes / 1e9, bytes > memory ? "this node's memory" : "32-bit indices reach");
        return false;
    }
    struct csr own = csr_create(rows, 27 * (int64_t)rows);
    for (int32_t i = 0; i < rows; i++)
        own.starts[i + 1] = append_stencil(&own, own.starts[i], first + i, (int32_t)side);
    *matrix = (struct matrix){order, first, own};
    return true;
}
