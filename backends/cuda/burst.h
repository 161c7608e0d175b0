/* Gathering the commands of a burst. */
#ifndef FERRY_BACKENDS_CUDA_BURST_H
#define FERRY_BACKENDS_CUDA_BURST_H

#include "backends/cuda/objects.h"

/* Launches a kernel at once. */
ferry_status cuda_launch_now(const struct cuda_stream *stream, const cu_kernel_node *node);

/* These two are for a stream that is gathering. The first is like cuda_enqueue. */
ferry_status cuda_burst_add(struct cuda_stream *stream, const cu_kernel_node *node, size_t count,
                            const unsigned *bytes);
ferry_status cuda_burst_add_copy(struct cuda_stream *stream, struct cuda_copied_piece piece);

/* Sends what a stream that is gathering has so far, before a command that cannot join it. */
ferry_status cuda_burst_send(struct cuda_stream *stream);

/* `burst` may be NULL. */
void cuda_burst_destroy(struct cuda_burst *burst);

#endif
