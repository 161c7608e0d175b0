/* The numbers of blocks and threads of a region. */
#ifndef FERRY_FRONTENDS_GCC_GEOMETRY_H
#define FERRY_FRONTENDS_GCC_GEOMETRY_H

#include "frontends/gcc/abi.h"
#include "frontends/gcc/gpu.h"
#include "frontends/gcc/search.h"

/* A region's device code on one GPU. */
struct kernel {
    struct ferry_function function;
    struct gpu *gpu;
    const struct ptx_entry *entry;
    const char *name;
    unsigned shared_bytes; /* that an OpenMP region expects */
    bool prints;
};

/* One step of a hash. */
static inline uint64_t geometry_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* For OpenACC. `given` has what the program chose as it ran. Returns whether the gangs are the
 * search's, which may be NULL. */
bool geometry_of_gangs(const struct kernel *kernel, const unsigned *given,
                       const struct search *search, struct ferry_region *region);

/* For OpenMP, where each thread is a warp. `launch` is libgomp's list of clauses. */
void geometry_of_teams(const struct kernel *kernel, void *const *launch,
                       struct ferry_region *region);

#endif
