/* Kernels that call back into the test, which can then see where and when each index runs. */
#ifndef TESTS_CPU_HOOK_H
#define TESTS_CPU_HOOK_H

#include <sched.h>
#include <stdatomic.h>

#include "tests/support/test.h"

typedef void (*hook_function)(int64_t index, void *context);

/* Calls `function` for each index below `count`. */
void hook_launch(ferry_queue *queue, int64_t count, hook_function function, void *context);

/* Returns once `value` has reached `least`. It fails the test if that takes as long as a gate may.
 */
void hook_await(const atomic_int *value, int least);

/* Lets other threads run, for a loop that polls. `rounds` starts at 0, and has the same limit. */
void hook_pause(int *rounds);

/* A hook that holds each thread that enters it until `is_open` is set. */
struct trap {
    atomic_int caught;
    atomic_int is_open;
};
void hook_trap(int64_t index, void *trap);

/* Runs `threads` indices that each wait for all the others, and gives the masks of the threads that
 * ran them, in an array to be freed. The caller does not help. */
cpu_set_t *hook_meet(ferry_device *device, int threads);

const ferry_device_info *info_of(ferry_device *device);
cpu_set_t cpus_of(ferry_device *device);
cpu_set_t own_mask(void);

/* Skips the test if the process may use only one processor. */
void need_two_processors(void);

#endif
