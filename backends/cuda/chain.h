/* Chains: graphs of kernel nodes in a line, which are aimed afresh for each burst. */
#ifndef FERRY_BACKENDS_CUDA_CHAIN_H
#define FERRY_BACKENDS_CUDA_CHAIN_H

#include "backends/cuda/objects.h"

/* All of a launch but its arguments. It has no padding, so two can be compared as bytes. */
struct cuda_shape {
    cu_kernel kernel;
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    unsigned words; /* that its arguments take */
};

/* Launches in order. Their arguments follow each other in `words`, each padded with zeros. */
struct cuda_launches {
    size_t count;
    size_t word_count;
    struct cuda_shape shapes[BACKEND_MAX_BURST];
    void **arguments[BACKEND_MAX_BURST];
    uint64_t *words;
};

cu_kernel_node cuda_launches_node(const struct cuda_launches *launches, size_t index);

/* The chains of one stream. NULL if memory ran out. Unless `signal` is NULL, each chain ends by
 * setting that pinned word to 1: with a kernel if `by_kernel` is set, or else with a write node. */
struct cuda_chains *cuda_chains_create(const struct cuda_device *device, const unsigned *signal,
                                       bool by_kernel);
/* `chains` may be NULL. */
void cuda_chains_destroy(struct cuda_chains *chains);

/* Sends the launches as one graph, and sets `is_sent`, if there is a chain of their length. */
ferry_status cuda_chains_launch(struct cuda_chains *chains, cu_stream stream,
                                const struct cuda_launches *launches, bool *is_sent);

/* Builds a chain for launches that have been sent, if their like keeps coming and has none. */
void cuda_chains_learn(struct cuda_chains *chains, const struct cuda_launches *launches);

/* Destroys every chain on the GPU, since they may name kernels that are about to be unloaded. */
void cuda_chains_forget(const struct cuda_gpu *gpu);

#endif
