/* Launching a compiler's region. One that is awaited at once may go as a chain that ends with its
 * signal, which the driver takes faster than a plain launch and a write. */
#include <stdatomic.h>

#include "backends/cuda/chain.h"

enum { REGIONS_TO_BE_ALONE = 16 };

/* Counts an awaited region, and tells whether no other stream has had one lately. */
static bool has_gpu_alone(struct cuda_stream *stream)
{
    const struct cuda_stream *last =
        atomic_exchange_explicit(&stream->device->gpu->last_awaited, stream, memory_order_relaxed);
    if (last != NULL && last != stream)
        stream->regions_until_alone = REGIONS_TO_BE_ALONE;
    else if (stream->regions_until_alone > 0)
        stream->regions_until_alone--;
    return stream->regions_until_alone == 0;
}

/* The driver launches write nodes slowly from several threads. A kernel can signal in their place,
 * but would queue behind other streams' blocks on a full GPU. NULL if neither suits. */
static struct cuda_chains *choose_chains(struct cuda_stream *stream, unsigned blocks)
{
    const struct cuda_device *device = stream->device;
    const bool by_kernel = !has_gpu_alone(stream) || cuda.cuGraphAddBatchMemOpNode == NULL;
    const bool has_room =
        stream->waits_until_brisk == 0 && blocks <= (unsigned)device->gpu->info.cores;
    if (device->green != NULL || (by_kernel && !has_room))
        return NULL;
    struct cuda_chains **chains =
        by_kernel ? &stream->chains_with_kernel : &stream->chains_with_write;
    if (*chains == NULL)
        *chains = cuda_chains_create(device, stream->workspace->is_done, by_kernel);
    return *chains;
}

static ferry_status try_chain(struct cuda_stream *stream, const struct cuda_launches *launch,
                              bool *is_sent)
{
    struct cuda_chains *chains = choose_chains(stream, launch->shapes[0].grid[0]);
    unsigned *is_done = stream->workspace->is_done;
    if (chains == NULL || !__atomic_load_n(is_done, __ATOMIC_ACQUIRE))
        return FERRY_OK;
    __atomic_store_n(is_done, 0, __ATOMIC_RELEASE);
    const ferry_status status = cuda_chains_launch(chains, stream->handle, launch, is_sent);
    if (status == FERRY_OK && *is_sent)
        stream->ending = ENDING_CHAIN;
    else
        __atomic_store_n(is_done, 1, __ATOMIC_RELEASE);
    cuda_chains_learn(chains, launch);
    return status;
}

ferry_status cuda_launch_region(backend_stream *stream, const struct ferry_region *region)
{
    struct cuda_stream *self = cuda_stream_of(stream);
    uint64_t words[BACKEND_MAX_REGION_ARGUMENTS];
    void *arguments[BACKEND_MAX_REGION_ARGUMENTS];
    for (size_t i = 0; i < region->argument_count; i++) {
        words[i] = (uintptr_t)region->arguments[i];
        arguments[i] = &words[i];
    }
    struct cuda_launches launch; /* too large to clear */
    launch.count = 1;
    launch.word_count = region->argument_count;
    launch.words = words;
    launch.arguments[0] = arguments;
    launch.shapes[0] =
        (struct cuda_shape){.kernel = region->function->handle,
                            .grid = {region->blocks, 1, 1},
                            .block = {region->threads, region->rows > 0 ? region->rows : 1, 1},
                            .shared_bytes = region->shared_bytes,
                            .words = (unsigned)region->argument_count};
    bool is_sent = false;
    if (region->is_awaited && !region->prints && !self->is_gathering)
        TRY(try_chain(self, &launch, &is_sent));
    if (is_sent)
        return FERRY_OK;
    cu_kernel_node node = cuda_launches_node(&launch, 0);
    TRY(cuda_enqueue(self, &node, region->argument_count, NULL));
    self->has_printed |= region->prints;
    self->ending = ENDING_BRIEF;
    return FERRY_OK;
}
