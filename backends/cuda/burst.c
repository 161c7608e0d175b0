/* A burst's launches are gathered with their arguments, and go as one chain. Its copies become
 * launches too: one kernel makes all that follow each other and do not conflict. */
#include "backends/cuda/burst.h"

#include <string.h>

#include "backends/cuda/chain.h"
#include "core/base/heap.h"

enum { MOST_WORDS = 2048, COPY_THREADS = 128, FEWEST_IN_CHAIN = 2 };

struct cuda_burst {
    struct cuda_chains *chains;
    struct cuda_launches launches;
    struct cuda_copied_piece *pieces; /* of the last launch, if that makes copies */
    size_t pointer_count;
    uint64_t words[MOST_WORDS];
    void *pointers[MOST_WORDS];
};

ferry_status cuda_launch_now(const struct cuda_stream *stream, const cu_kernel_node *node)
{
    const bool pushed = cuda_push(stream->needed_context);
    const cu_result result = cuda.cuLaunchKernel(
        (cu_function)node->kernel, node->grid[0], node->grid[1], node->grid[2], node->block[0],
        node->block[1], node->block[2], node->shared_bytes, stream->handle, node->arguments, NULL);
    cuda_pop(pushed);
    return cuda_check(result, "launch a kernel");
}

static ferry_status send(const struct cuda_stream *stream, struct cuda_chains *chains,
                         const struct cuda_launches *launches)
{
    const bool suits_chain = launches->count >= FEWEST_IN_CHAIN;
    bool is_sent = false;
    if (suits_chain)
        TRY(cuda_chains_launch(chains, stream->handle, launches, &is_sent));
    for (size_t i = 0; !is_sent && i < launches->count; i++) {
        const cu_kernel_node node = cuda_launches_node(launches, i);
        TRY(cuda_launch_now(stream, &node));
    }
    if (suits_chain)
        cuda_chains_learn(chains, launches);
    return FERRY_OK;
}

static void clear(struct cuda_burst *burst)
{
    burst->launches.count = burst->launches.word_count = burst->pointer_count = 0;
    burst->pieces = NULL;
}

ferry_status cuda_burst_send(struct cuda_stream *stream)
{
    const ferry_status status = send(stream, stream->burst->chains, &stream->burst->launches);
    clear(stream->burst);
    return status;
}

/* An empty struct takes a word too, so that there are no more arguments than words. */
static size_t words_of(const unsigned *bytes, size_t index)
{
    return bytes != NULL && bytes[index] > 0 ? (bytes[index] - 1) / sizeof(uint64_t) + 1 : 1;
}

static void append(struct cuda_burst *burst, const cu_kernel_node *node, size_t count,
                   const unsigned *bytes, size_t words)
{
    struct cuda_launches *launches = &burst->launches;
    uint64_t *word = &burst->words[launches->word_count];
    launches->arguments[launches->count] = &burst->pointers[burst->pointer_count];
    launches->shapes[launches->count++] =
        (struct cuda_shape){node->kernel,
                            {node->grid[0], node->grid[1], node->grid[2]},
                            {node->block[0], node->block[1], node->block[2]},
                            node->shared_bytes,
                            (unsigned)words};
    launches->word_count += words;
    for (size_t i = 0; i < count; word += words_of(bytes, i++)) {
        burst->pointers[burst->pointer_count++] = word;
        if (bytes == NULL || bytes[i] == sizeof *word) {
            memcpy(word, node->arguments[i], sizeof *word);
        } else {
            word[words_of(bytes, i) - 1] = 0;
            memcpy(word, node->arguments[i], bytes[i]);
        }
    }
    burst->pieces = NULL;
}

ferry_status cuda_burst_add(struct cuda_stream *stream, const cu_kernel_node *node, size_t count,
                            const unsigned *bytes)
{
    struct cuda_burst *burst = stream->burst;
    size_t words = 0;
    for (size_t i = 0; i < count; i++)
        words += words_of(bytes, i);
    if (burst->launches.count == BACKEND_MAX_BURST ||
        burst->launches.word_count + words > MOST_WORDS)
        TRY(cuda_burst_send(stream));
    if (words > MOST_WORDS)
        return cuda_launch_now(stream, node);
    append(burst, node, count, bytes, words);
    return FERRY_OK;
}

static bool overlap(cu_pointer a, uint64_t a_bytes, cu_pointer b, uint64_t b_bytes)
{
    return a < b + b_bytes && b < a + a_bytes;
}

/* The pieces of one kernel are copied in any order. A piece can take the place of an earlier one
 * with the same target. False if it must go into another kernel. */
static bool join_copies(struct cuda_burst *burst, struct cuda_copied_piece piece)
{
    unsigned *count = &burst->launches.shapes[burst->launches.count - 1].grid[0];
    unsigned place = *count;
    for (unsigned i = 0; i < *count; i++) {
        const struct cuda_copied_piece *other = &burst->pieces[i];
        if (other->to == piece.to && other->bytes == piece.bytes)
            place = i;
        else if (overlap(piece.to, piece.bytes, other->to, other->bytes) ||
                 overlap(piece.to, piece.bytes, other->from, other->bytes) ||
                 overlap(piece.from, piece.bytes, other->to, other->bytes))
            return false;
    }
    if (place == CUDA_COPIED_PIECES)
        return false;
    burst->pieces[place] = piece;
    *count += place == *count;
    return true;
}

ferry_status cuda_burst_add_copy(struct cuda_stream *stream, struct cuda_copied_piece piece)
{
    struct cuda_burst *burst = stream->burst;
    if (burst->pieces != NULL && join_copies(burst, piece))
        return FERRY_OK;
    struct cuda_copied_piece pieces[CUDA_COPIED_PIECES] = {piece};
    const cu_kernel_node node = {.kernel = stream->device->gpu->copy_pieces,
                                 .grid = {1, 1, 1},
                                 .block = {COPY_THREADS, 1, 1},
                                 .arguments = (void *[]){pieces}};
    TRY(cuda_burst_add(stream, &node, 1, (const unsigned[]){sizeof pieces}));
    burst->pieces = burst->pointers[burst->pointer_count - 1];
    return FERRY_OK;
}

/* NULL if memory ran out. */
static struct cuda_burst *create(const struct cuda_device *device)
{
    struct cuda_burst *burst = heap_allocate(sizeof *burst);
    if (burst == NULL || (burst->chains = cuda_chains_create(device, NULL, false)) == NULL) {
        free(burst);
        return NULL;
    }
    burst->launches.words = burst->words;
    return burst;
}

void cuda_burst_destroy(struct cuda_burst *burst)
{
    if (burst == NULL)
        return;
    cuda_chains_destroy(burst->chains);
    free(burst);
}

ferry_status cuda_burst(backend_stream *stream, ferry_status (*make)(void *context), void *context)
{
    struct cuda_stream *self = cuda_stream_of(stream);
    if (self->burst == NULL && (self->burst = create(self->device)) == NULL)
        return make(context);
    self->is_gathering = true;
    const ferry_status status = make(context);
    self->is_gathering = false;
    if (status == FERRY_OK)
        return cuda_burst_send(self);
    clear(self->burst);
    return status;
}
