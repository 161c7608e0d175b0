/* Lays a launch's range out on a grid of blocks. It calls no driver. */
#ifndef FERRY_BACKENDS_CUDA_GEOMETRY_H
#define FERRY_BACKENDS_CUDA_GEOMETRY_H

#include "backends/cuda/objects.h"

/* Sets the plan's range, depth and lead, and the node's grid and block. They depend on the range
 * and the kernel alone, and so do a reduction's bits. Returns whether the grid has a block for
 * every tile or team; if not, blocks stride over them. */
bool cuda_lay_out(const struct cuda_kernel *kernel, const struct backend_launch *launch,
                  struct ferry_plan_ *plan, cu_kernel_node *node);

#endif
