/* The list of backends: one line for each. */
#include "backends/backend.h"

#define BACKENDS(X) X(cuda) X(opencl) X(cpu)

#define DECLARE(name) extern const struct backend name##_backend;
#define ADDRESS(name) &name##_backend,

BACKENDS(DECLARE)

const struct backend *const backends[] = {BACKENDS(ADDRESS) NULL};
