/* The distributed product y = A x, with x and y on the device. */
#ifndef CG_PRODUCT_H
#define CG_PRODUCT_H

#include "matrix.h"

#include <ferry.h>

struct product;

/* Every rank calls this. It takes over the matrix's arrays, and moves them to the device. */
struct product *product_create(struct matrix matrix, int ranks, ferry_program *program);
void product_release(struct product *product);

/* Every rank calls this, with its own part of x. y is complete after FERRY_ASYNC's next wait. */
void product_apply(struct product *product, ferry_span x, ferry_span y);

/* Whether MPI gets device addresses, as against pinned copies. */
bool product_is_direct(const struct product *product);

#endif
