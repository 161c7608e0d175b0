/* Streams: the `async` queues, and for each GPU one more that takes all blocking work.
 *
 * Programs that were tested on GCC's plugin count on the order of CUDA's default stream, so it is
 * kept. Blocking work follows all that was queued, and all work follows what the program itself has
 * put in the default stream.
 *
 * Lock order: libgomp's locks, a GPU's blocking stream, then one of its other streams. */
#ifndef FERRY_FRONTENDS_GCC_STREAM_H
#define FERRY_FRONTENDS_GCC_STREAM_H

#include <pthread.h>
#include <stdatomic.h>

#include "frontends/gcc/gpu.h"
#include "frontends/gcc/packet.h"

struct stream {
    struct gpu *gpu;
    struct stream *next;    /* under the blocking stream's lock, which comes first in the list */
    atomic_bool is_busy;    /* `last` is set */
    _Atomic(void *) handle; /* CUDA's, if the program has it and may add work of its own */
    atomic_bool is_adopted; /* `handle` came from the program */

    pthread_mutex_t lock; /* over the rest, and over submitting */
    ferry_queue *queue;
    ferry_event last;    /* zeros once it is known to be complete */
    uint64_t tested;     /* the position at the last acc_async_test */
    ferry_queue *lender; /* the queue whose stream the program was given */
    struct callback *first_callback;
    struct callback *last_callback;
    size_t callback_count;
    struct packets *packets; /* its regions' arguments, or NULL */
};

/* Opens the GPU, unless that is done. */
void stream_open_gpu(struct gpu *gpu);

/* `given`, or the blocking stream if that is NULL. */
struct stream *stream_resolve(const struct gpu *gpu, struct stream *given);

static inline bool stream_blocks(const struct stream *stream)
{
    return stream == stream_resolve(stream->gpu, NULL);
}

/* Waits for what must come before new work in the stream. No lock of a stream is held. */
void stream_prepare(struct stream *stream);

/* Likewise for a prepared stream, but only for what other threads have submitted since. */
void stream_catch_up(const struct stream *stream);

/* Under the stream's lock: takes the outcome of a submission. A failure ends the program. */
void stream_note(struct stream *stream, ferry_status status, ferry_event pending,
                 const char *action);

/* Under the stream's lock: runs a region, or queues it. */
void stream_launch(struct stream *stream, const struct ferry_region *region, const char *name,
                   bool waits);

/* Under the stream's lock: waits for Ferry's work in it. */
void stream_drain(struct stream *stream);

/* Waits for all work of the GPU's streams. */
void stream_wait_all(const struct gpu *gpu);

/* Calls the function once the stream's present work has ended. */
void stream_add_callback(struct stream *stream, void (*function)(void *), void *context);

/* Makes the callbacks of the GPU whose work has ended. They free memory. */
void stream_collect(const struct gpu *gpu);

/* Whether this thread is in such a callback. */
bool stream_is_collecting(void);

#endif
