/* Chunked staging. One thread's memcpy is several times slower than the link, so a crew shares the
 * chunks. Each member has two pinned slots: it copies through one while the link serves the other.
 */
#include "core/staging.h"

#include <string.h>

#include "core/memory.h"
#include "core/settings.h"
#include "core/thread.h"

enum {
    SMALLEST_CHUNK = 128 << 10,
    LARGEST_CHUNK = 2 << 20,
    BYTES_FOR_MEMBER = 256 << 10,
    CHUNKS_FOR_MEMBER = 4,
    MOST_MEMBERS = 64,
    SLOTS = 2,
};

/* On the heap, so that a helper that wakes after the transfer has ended finds it still there. */
struct crew {
    ferry_queue *queue;
    struct step step;
    size_t chunk_bytes;
    size_t chunks;
    int members;
    atomic_int recruited;
    atomic_int references;
    atomic_size_t taken;
    atomic_size_t done;
    struct job jobs[];
};

struct slot {
    struct block *block;
    struct fence *fence; /* set while the link has it */
    size_t offset;
    size_t bytes;
};

static ferry_status command(ferry_queue *queue, const struct step *step, char *host, size_t offset,
                            size_t bytes)
{
    const struct backend_place place = {step->place.memory, step->place.offset + offset};
    return step->kind == STEP_UPLOAD ? queue->backend->upload(queue->stream, place, host, bytes)
                                     : queue->backend->download(queue->stream, host, place, bytes);
}

/* Another member holds the lock for one driver call, which is far shorter than a sleep. */
static void lock_queue(ferry_queue *queue)
{
    enum { TRIES = 4096 };
    for (int i = 0; i < TRIES; i++) {
        if (pthread_mutex_trylock(&queue->lock) == 0)
            return;
        clock_relax();
    }
    pthread_mutex_lock(&queue->lock);
}

/* A chunk that fails loses the device and counts as done, so that everybody comes to an end. */
static void start_chunk(struct crew *crew, struct slot *slot, size_t chunk)
{
    ferry_queue *queue = crew->queue;
    const struct step *step = &crew->step;
    slot->offset = chunk * crew->chunk_bytes;
    slot->bytes = chunk + 1 < crew->chunks ? crew->chunk_bytes : step->bytes - slot->offset;
    if (step->kind == STEP_UPLOAD)
        memcpy(slot->block->pinned.host, step->host + slot->offset, slot->bytes);
    lock_queue(queue);
    ferry_status status = device_status(queue->device);
    if (status == FERRY_OK)
        status = command(queue, step, slot->block->pinned.host, slot->offset, slot->bytes);
    if (status == FERRY_OK)
        status = timeline_mark(queue, &slot->fence);
    if (status == FERRY_OK && queue->backend->stream_flush != NULL)
        status = queue->backend->stream_flush(queue->stream);
    if (status != FERRY_OK)
        timeline_break(queue);
    pthread_mutex_unlock(&queue->lock);
    if (slot->fence == NULL)
        crew->done++;
}

static void finish_chunk(struct crew *crew, struct slot *slot)
{
    ferry_queue *queue = crew->queue;
    if (slot->fence == NULL)
        return;
    if (queue->backend->fence_wait(slot->fence->handle) != FERRY_OK)
        device_lose(queue->device);
    else if (crew->step.kind == STEP_DOWNLOAD)
        memcpy(crew->step.host + slot->offset, slot->block->pinned.host, slot->bytes);
    lock_queue(queue);
    timeline_drop_fence(queue, slot->fence);
    pthread_mutex_unlock(&queue->lock);
    slot->fence = NULL;
    crew->done++;
}

static void leave(struct crew *crew)
{
    if (atomic_fetch_sub(&crew->references, 1) == 1)
        free(crew);
}

static void assist(void *context);

/* Waking a thread takes a while, so each member wakes two more. */
static void recruit(struct crew *crew)
{
    for (int i = 0; i < 2 && crew->taken < crew->chunks; i++) {
        const int index = crew->recruited++;
        if (index + 1 >= crew->members)
            return;
        crew->jobs[index] = (struct job){.run = assist, .context = crew};
        crew->references++;
        if (helper_run(&crew->jobs[index]) != FERRY_OK)
            crew->references--;
    }
}

/* Takes over `first`, its first slot's block. */
static void work(struct crew *crew, struct block *first)
{
    struct slot slots[SLOTS] = {{.block = first}};
    recruit(crew);
    slots[1].block = memory_take_staging(crew->queue, crew->chunk_bytes, false);
    const int count = slots[1].block != NULL ? SLOTS : 1;
    int turn = 0;
    for (;; turn = (turn + 1) % count) {
        finish_chunk(crew, &slots[turn]);
        const size_t chunk = crew->taken++;
        if (chunk >= crew->chunks)
            break;
        start_chunk(crew, &slots[turn], chunk);
    }
    for (int i = 0; i < count; i++) {
        struct slot *slot = &slots[(turn + i) % count];
        finish_chunk(crew, slot);
        block_drop(slot->block);
    }
}

static void assist(void *context)
{
    struct crew *crew = context;
    struct block *first = crew->taken < crew->chunks
                              ? memory_take_staging(crew->queue, crew->chunk_bytes, false)
                              : NULL;
    if (first != NULL)
        work(crew, first);
    leave(crew);
}

/* Transfers that run at once share the processors. */
static int choose_members(size_t bytes, int transfers)
{
    size_t members = (size_t)(CPU_COUNT(thread_process_cpus()) / transfers);
    const size_t limits[] = {(size_t)settings.staging_threads, MOST_MEMBERS,
                             bytes / BYTES_FOR_MEMBER};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        members = limits[i] < members ? limits[i] : members;
    return members > 0 ? (int)members : 1;
}

static size_t choose_chunk(size_t bytes, int members)
{
    const size_t share = bytes / CHUNKS_FOR_MEMBER / (size_t)members;
    const size_t room = settings.staging_memory / SLOTS / (size_t)members;
    size_t chunk = SMALLEST_CHUNK;
    while (chunk < LARGEST_CHUNK && chunk * 2 <= share && chunk * 2 <= room)
        chunk *= 2;
    return chunk;
}

/* False if there is no memory to stage with, and nothing has moved. */
static bool run_crew(ferry_queue *queue, const struct step *step, int members)
{
    const size_t chunk_bytes = choose_chunk(step->bytes, members);
    struct crew *crew = heap_allocate(sizeof *crew + (size_t)members * sizeof *crew->jobs);
    struct block *first = crew != NULL ? memory_take_staging(queue, chunk_bytes, true) : NULL;
    if (first == NULL) {
        free(crew);
        return false;
    }
    crew->queue = queue;
    crew->step = *step;
    crew->chunk_bytes = chunk_bytes;
    crew->chunks = (step->bytes + chunk_bytes - 1) / chunk_bytes;
    crew->members = members;
    crew->references = 1;
    work(crew, first);
    while (crew->done < crew->chunks) /* the others have at most two chunks each to go */
        sched_yield();
    leave(crew);
    return true;
}

ferry_status staging_run(struct operation *operation, const struct step *step)
{
    static atomic_int transfers;
    ferry_queue *queue = operation->queue;
    /* First, so that no thread and no chunk is tied up behind a long kernel. */
    TRY(timeline_drain(operation));
    pthread_mutex_unlock(&queue->lock);
    const bool is_done = run_crew(queue, step, choose_members(step->bytes, ++transfers));
    transfers--;
    pthread_mutex_lock(&queue->lock);
    if (is_done)
        return device_status(queue->device);
    /* The driver stages it, more slowly. */
    operation->state.has_commands = true;
    TRY(command(queue, step, step->host, 0, step->bytes));
    return timeline_drain(operation);
}
