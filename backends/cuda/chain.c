/* Keeping chains. Giving a node new arguments costs the host about a sixth of a launch, and a new
 * kernel or grid twice that, so a run of shapes that keeps coming gets a chain of its own. Other
 * runs share one chain for each length.
 *
 * The driver copies a chain's nodes as it is launched, so it can be aimed again while it runs. No
 * chain is destroyed on the way, since that may wait for the device. */
#include "backends/cuda/chain.h"

#include <string.h>

#include "core/base/heap.h"

enum {
    MOST_OWN_CHAINS = 48, /* past these, a stream builds one only for a new length */
    /* Building takes as long as a hundred launches, so a length or a run must come this often. */
    SIGHTINGS_TO_BUILD = 4,
    /* A chain of its own saves one kernel only about 1 us a launch, and takes 70 us to build. */
    SIGHTINGS_OF_ONE_KERNEL = 64,
    RUNS_REMEMBERED = 64,
};

struct chain {
    struct chain *next;
    cu_graph outline;
    cu_executable executable;
    uint64_t key;        /* of the shapes that it is aimed at */
    uint64_t last_match; /* the burst that last had those very shapes, or 0 */
    size_t count;
    cu_node nodes[BACKEND_MAX_BURST];
    struct cuda_shape shapes[BACKEND_MAX_BURST];
    uint64_t *words;
    size_t word_capacity;
};

struct sighting {
    uint64_t key;
    unsigned count;
};

struct cuda_chains {
    struct cuda_chains *next; /* under all_lock */
    const struct cuda_device *device;
    const unsigned *signal;
    bool signals_by_kernel;

    pthread_mutex_t lock; /* over the rest. Only an unload contends for it. */
    struct chain *by_length[BACKEND_MAX_BURST + 1];
    size_t count;
    uint64_t bursts;
    bool needs_chain; /* for the last burst */
    unsigned lengths_seen[BACKEND_MAX_BURST + 1];
    struct sighting runs_seen[RUNS_REMEMBERED];
};

static pthread_mutex_t all_lock = PTHREAD_MUTEX_INITIALIZER;
static struct cuda_chains *all;

cu_kernel_node cuda_launches_node(const struct cuda_launches *launches, size_t index)
{
    const struct cuda_shape *shape = &launches->shapes[index];
    return (cu_kernel_node){.kernel = shape->kernel,
                            .grid = {shape->grid[0], shape->grid[1], shape->grid[2]},
                            .block = {shape->block[0], shape->block[1], shape->block[2]},
                            .shared_bytes = shape->shared_bytes,
                            .arguments = launches->arguments[index]};
}

struct cuda_chains *cuda_chains_create(const struct cuda_device *device, const unsigned *signal,
                                       bool by_kernel)
{
    struct cuda_chains *chains = heap_allocate(sizeof *chains);
    if (chains == NULL)
        return NULL;
    chains->device = device;
    chains->signal = signal;
    chains->signals_by_kernel = by_kernel;
    pthread_mutex_init(&chains->lock, NULL);
    pthread_mutex_lock(&all_lock);
    chains->next = all;
    all = chains;
    pthread_mutex_unlock(&all_lock);
    return chains;
}

static void destroy_list(const struct cuda_gpu *gpu, struct chain *first)
{
    const bool entered = cuda_enter(gpu->context);
    for (struct chain *chain = first, *next; chain != NULL; chain = next) {
        next = chain->next;
        if (chain->executable != NULL)
            cuda.cuGraphExecDestroy(chain->executable);
        if (chain->outline != NULL)
            cuda.cuGraphDestroy(chain->outline);
        free(chain->words);
        free(chain);
    }
    cuda_leave(entered);
}

/* Moves a stream's chains to the front of a list. */
static struct chain *take_all(struct cuda_chains *chains, struct chain *list)
{
    pthread_mutex_lock(&chains->lock);
    for (size_t length = 0; length <= BACKEND_MAX_BURST; length++) {
        for (struct chain *chain; (chain = chains->by_length[length]) != NULL; list = chain) {
            chains->by_length[length] = chain->next;
            chain->next = list;
        }
    }
    chains->count = 0;
    pthread_mutex_unlock(&chains->lock);
    return list;
}

void cuda_chains_destroy(struct cuda_chains *chains)
{
    if (chains == NULL)
        return;
    pthread_mutex_lock(&all_lock);
    struct cuda_chains **link = &all;
    while (*link != chains)
        link = &(*link)->next;
    *link = chains->next;
    pthread_mutex_unlock(&all_lock);
    destroy_list(chains->device->gpu, take_all(chains, NULL));
    pthread_mutex_destroy(&chains->lock);
    free(chains);
}

/* Two unloads take turns, so that neither goes on while the other still has chains to destroy. */
void cuda_chains_forget(const struct cuda_gpu *gpu)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    struct chain *list = NULL;
    pthread_mutex_lock(&turn);
    pthread_mutex_lock(&all_lock);
    for (struct cuda_chains *chains = all; chains != NULL; chains = chains->next) {
        if (chains->device->gpu == gpu)
            list = take_all(chains, list);
    }
    pthread_mutex_unlock(&all_lock);
    destroy_list(gpu, list);
    pthread_mutex_unlock(&turn);
}

/* Two runs with one key only cost time. */
static uint64_t key_of(const struct cuda_launches *launches)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t key = 0;
    for (size_t i = 0; i < launches->count; i++) {
        const struct cuda_shape *shape = &launches->shapes[i];
        const uint64_t size = (uint64_t)shape->grid[0] << 32 ^ (uint64_t)shape->grid[1] << 16 ^
                              (uint64_t)shape->grid[2] << 48 ^ shape->block[0];
        key = (key ^ key >> 29 ^ (uintptr_t)shape->kernel) * golden_ratio + size;
    }
    return key;
}

/* The chain with the key, or else the one of that length whose own run has been away longest. */
static struct chain *choose(const struct cuda_chains *chains, size_t length, uint64_t key)
{
    struct chain *stalest = NULL;
    for (struct chain *chain = chains->by_length[length]; chain != NULL; chain = chain->next) {
        if (chain->key == key)
            return chain;
        if (stalest == NULL || chain->last_match < stalest->last_match)
            stalest = chain;
    }
    return stalest;
}

static bool keeps_coming(struct cuda_chains *chains, size_t length, uint64_t key)
{
    struct sighting *seen = &chains->runs_seen[(key ^ key >> 32) % RUNS_REMEMBERED];
    if (seen->key != key)
        *seen = (struct sighting){key, 0};
    return ++seen->count % (length > 1 ? SIGHTINGS_TO_BUILD : SIGHTINGS_OF_ONE_KERNEL) == 0;
}

static void remember(struct chain *chain, const struct cuda_launches *launches, uint64_t key)
{
    chain->key = key;
    memcpy(chain->shapes, launches->shapes, launches->count * sizeof *chain->shapes);
    memcpy(chain->words, launches->words, launches->word_count * sizeof *chain->words);
}

static bool has_room(struct chain *chain, const struct cuda_launches *launches)
{
    return launches->word_count < chain->word_capacity ||
           heap_reserve(&chain->words, &chain->word_capacity, launches->word_count + 1,
                        sizeof *chain->words) == FERRY_OK;
}

/* Changes the nodes that differ. After a failure none of them is known, so the next aim sets all.
 */
static bool aim(const struct cuda_chains *chains, struct chain *chain,
                const struct cuda_launches *launches)
{
    const uint64_t *old = chain->words;
    const uint64_t *new = launches->words;
    for (size_t i = 0; i < chain->count; i++) {
        const struct cuda_shape *shape = &launches->shapes[i];
        const bool is_same = memcmp(shape, &chain->shapes[i], sizeof *shape) == 0 &&
                             memcmp(old, new, shape->words * sizeof *new) == 0;
        old += chain->shapes[i].words;
        new += shape->words;
        if (is_same)
            continue;
        cu_kernel_node node = cuda_launches_node(launches, i);
        node.context = chains->device->context;
        if (cuda.cuGraphExecKernelNodeSetParams(chain->executable, chain->nodes[i], &node) !=
            CUDA_SUCCESS) {
            memset(chain->shapes, 0, sizeof chain->shapes);
            return false;
        }
    }
    return true;
}

ferry_status cuda_chains_launch(struct cuda_chains *chains, cu_stream stream,
                                const struct cuda_launches *launches, bool *is_sent)
{
    const uint64_t key = key_of(launches);
    cu_result result = CUDA_SUCCESS;
    pthread_mutex_lock(&chains->lock);
    struct chain *chain = choose(chains, launches->count, key);
    const bool is_match = chain != NULL && chain->key == key;
    chains->bursts++;
    chains->needs_chain = chain == NULL
                              ? ++chains->lengths_seen[launches->count] % SIGHTINGS_TO_BUILD == 0
                              : !is_match && keeps_coming(chains, launches->count, key) &&
                                    chains->count < MOST_OWN_CHAINS;
    const bool entered = cuda_enter(chains->device->gpu->context);
    *is_sent = chain != NULL && has_room(chain, launches) && aim(chains, chain, launches);
    if (*is_sent) {
        result = cuda.cuGraphLaunch(chain->executable, stream);
        chain->last_match = is_match ? chains->bursts : 0;
        remember(chain, launches, key);
    }
    cuda_leave(entered);
    pthread_mutex_unlock(&chains->lock);
    return cuda_check(result, launches->count > 1 ? "launch a burst" : "launch a kernel");
}

static cu_result add_signal_kernel(const struct cuda_chains *chains, const struct chain *chain)
{
    cu_pointer word = cuda_pointer(chains->signal);
    const cu_kernel_node kernel = {.kernel = chains->device->gpu->signal,
                                   .context = chains->device->context,
                                   .grid = {1, 1, 1},
                                   .block = {1, 1, 1},
                                   .arguments = (void *[]){&word}};
    cu_node node;
    return cuda.cuGraphAddKernelNode(&node, chain->outline, &chain->nodes[chain->count - 1], 1,
                                     &kernel);
}

/* Like a stream's own write, it has a memory fence before it. */
static cu_result add_signal_write(const struct cuda_chains *chains, const struct chain *chain)
{
    struct cu_word_write write = {.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32,
                                  .address = cuda_pointer(chains->signal),
                                  .value = 1};
    cu_node node;
    return cuda.cuGraphAddBatchMemOpNode(
        &node, chain->outline, &chain->nodes[chain->count - 1], 1,
        &(cu_write_node){.context = chains->device->context, .count = 1, .writes = &write});
}

static cu_result build(const struct cuda_chains *chains, struct chain *chain,
                       const struct cuda_launches *launches)
{
    cu_graph outline;
    cu_executable executable;
    cu_result result = cuda.cuGraphCreate(&outline, 0);
    if (result != CUDA_SUCCESS)
        return result;
    chain->outline = outline;
    chain->count = launches->count;
    for (size_t i = 0; i < launches->count && result == CUDA_SUCCESS; i++) {
        cu_kernel_node node = cuda_launches_node(launches, i);
        node.context = chains->device->context;
        result = cuda.cuGraphAddKernelNode(&chain->nodes[i], outline,
                                           i > 0 ? &chain->nodes[i - 1] : NULL, i > 0, &node);
    }
    if (result == CUDA_SUCCESS && chains->signal != NULL)
        result = chains->signals_by_kernel ? add_signal_kernel(chains, chain)
                                           : add_signal_write(chains, chain);
    if (result == CUDA_SUCCESS)
        result = cuda.cuGraphInstantiateWithFlags(&executable, outline, 0);
    if (result == CUDA_SUCCESS)
        chain->executable = executable;
    return result;
}

/* A failure costs only time: the launches go one by one, and it is tried again later. */
void cuda_chains_learn(struct cuda_chains *chains, const struct cuda_launches *launches)
{
    const struct cuda_gpu *gpu = chains->device->gpu;
    struct chain *chain = chains->needs_chain ? heap_allocate(sizeof *chain) : NULL;
    if (chain == NULL)
        return;
    pthread_mutex_lock(&chains->lock);
    const bool entered = cuda_enter(gpu->context);
    if (has_room(chain, launches) && build(chains, chain, launches) == CUDA_SUCCESS) {
        remember(chain, launches, key_of(launches));
        chain->last_match = chains->bursts;
        chain->next = chains->by_length[launches->count];
        chains->by_length[launches->count] = chain;
        chains->count++;
    } else {
        destroy_list(gpu, chain);
    }
    cuda_leave(entered);
    pthread_mutex_unlock(&chains->lock);
}
