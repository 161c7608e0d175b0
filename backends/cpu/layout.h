/* Which cores the CPU device takes, and how they split. Pure functions of a topology. */
#ifndef FERRY_BACKENDS_CPU_LAYOUT_H
#define FERRY_BACKENDS_CPU_LAYOUT_H

#include <ferry.h>
#include <hwloc.h>
#include <sched.h>

struct cpu_core {
    cpu_set_t cpus; /* its hardware threads that the device may use; never empty */
    int seam; /* the depth of the smallest thing that it shares with the core before; 0 is the host
               */
};

struct cpu_request {
    cpu_set_t mask;   /* the process's */
    const char *list; /* FERRY_CPU_CORES, or NULL */
    int reserve;
    int local_rank;
    int local_size;
};

/* Gives at least one core, in an array to be freed. Cores that share a cache are neighbours. */
ferry_status cpu_layout_cores(hwloc_topology_t topology, const struct cpu_request *request,
                              struct cpu_core **cores, int *count);

/* Cuts the cores into `parts` runs of neighbours, at most one for each core, and gives their sizes.
 */
void cpu_layout_split(const struct cpu_core *cores, int count, int parts, int *sizes);

#endif
