/* The pinned workers, and the guests that borrow their processors. */
#ifndef FERRY_BACKENDS_CPU_WORKER_H
#define FERRY_BACKENDS_CPU_WORKER_H

#include <semaphore.h>

#include "backends/cpu/device.h"

/* The three groups of fields change at different rates, so each has its own cache line. */
struct cpu_worker {
    int cpu;
    bool is_started;                                /* the opening thread's */
    _Atomic(const struct cpu_membership *) devices; /* only grows, at the front */
    atomic_bool is_asleep; /* set by the worker; whoever else clears it rings the bell */
    sem_t bell;

    alignas(CACHE_LINE) atomic_bool is_busy; /* the worker's: it is in a stream or a job */

    /* A guest is another thread that runs the device's work on this worker's processor. The worker
     * keeps out of jobs meanwhile, so that the two do not take turns on one core. */
    alignas(CACHE_LINE) atomic_int guests;
    _Atomic int64_t guest_left_at;
};

/* Does nothing the second time. */
ferry_status cpu_worker_start(struct cpu_worker *worker);

/* Has the device's workers serve it from now on. */
void cpu_workers_join(backend_device *device);

/* Sees to it that someone comes for the streams in the device's ready line. */
void cpu_workers_summon(backend_device *device);

/* Wakes a few workers for a job on offer, and each of those wakes more. A short job leaves alone
 * those whose guest is likely to be back. */
void cpu_workers_recruit(backend_device *device, bool is_long);

/* Whether a stream is waiting for a driver on any of the worker's devices. */
bool cpu_worker_has_stream(const struct cpu_worker *worker);

/* Whether there is such a stream or a job on offer, or a guest has come. */
bool cpu_worker_is_distracted(const struct cpu_worker *worker);

/* Makes the calling thread a guest of the worker beside it. NULL if that is not the device's. */
struct cpu_worker *cpu_guest_arrive(const backend_device *device);
void cpu_guest_leave(struct cpu_worker *host);

/* For a guest that has left and will not be back soon: its host takes up what it kept out of. */
void cpu_worker_resume(struct cpu_worker *host);

#endif
