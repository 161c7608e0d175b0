/* The memory of the sides that compute on the host. */
#ifndef BENCH_HOST_SIDE_H
#define BENCH_HOST_SIDE_H

#include "bench/sides/side.h"

extern const struct memory host_memory;

#endif
