/* A lock for a few dozen instructions. Zeroed memory is an open lock. */
#ifndef FERRY_CORE_SPIN_H
#define FERRY_CORE_SPIN_H

#include <stdatomic.h>
#include <stdbool.h>

#include "core/clock.h"

struct spin {
    atomic_bool is_taken;
};

static inline void spin_lock(struct spin *spin)
{
    enum { PATIENCE = 2000 };
    while (atomic_exchange_explicit(&spin->is_taken, true, memory_order_acquire)) {
        for (int tries = 0; atomic_load_explicit(&spin->is_taken, memory_order_relaxed); tries++) {
            if (tries < PATIENCE)
                clock_relax();
            else /* the holder was preempted, and a yield would not help one of lower priority */
                clock_nap();
        }
    }
}

static inline void spin_unlock(struct spin *spin)
{
    atomic_store_explicit(&spin->is_taken, false, memory_order_release);
}

#endif
