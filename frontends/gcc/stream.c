/* The order of streams, and libgomp's calls on its `async` queues.
 *
 * libgomp's callbacks only free what a queue has used. So they take no place in Ferry's queue,
 * where they would part one region from the next: whoever finds their work complete makes them. */
#include "frontends/gcc/stream.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "frontends/common/report.h"
#include "frontends/gcc/abi.h"

enum {
    MOST_CALLBACKS = 512,     /* of a stream, before it looks which are due */
    FENCE_PATIENCE_NS = 50000 /* in which an idle stream reaches a new fence */
};

struct callback {
    struct callback *next;
    ferry_event due;
    void (*function)(void *);
    void *context;
};

static struct stream blocking[MOST_DEVICES];
static atomic_bool has_queued_work[MOST_DEVICES];
static _Thread_local bool is_collecting;

static void start_stream(struct stream *stream, struct gpu *gpu)
{
    stream->gpu = gpu;
    pthread_mutex_init(&stream->lock, NULL);
    must(ferry_queue_create(gpu->handle, &stream->queue), "make a queue");
}

void stream_open_gpu(struct gpu *gpu)
{
    struct stream *stream = &blocking[gpu->number];
    if (stream->queue == NULL) {
        start_stream(stream, gpu);
        gpu_find_context(gpu);
    }
    gpu_make_current(gpu);
}

struct stream *stream_resolve(const struct gpu *gpu, struct stream *given)
{
    return given != NULL ? given : &blocking[gpu->number];
}

bool stream_is_collecting(void)
{
    return is_collecting;
}

/* The message of a fault names the regions that were under way. */
static void check(ferry_status status, const char *action)
{
    if (status == FERRY_ERROR_LOST)
        quit("%s. Look for data with no mapping behind it, an index past a section, or an abort or "
             "STOP in a region",
             ferry_error_message());
    must(status, action);
}

static void set_last(struct stream *stream, ferry_event event)
{
    stream->last = event;
    stream->is_busy = event.queue != NULL;
    if (event.queue != NULL && !stream_blocks(stream))
        has_queued_work[stream->gpu->number] = true;
}

void stream_note(struct stream *stream, ferry_status status, ferry_event pending,
                 const char *action)
{
    check(status, action);
    set_last(stream, pending);
}

void stream_launch(struct stream *stream, const struct ferry_region *region, const char *name,
                   bool waits)
{
    struct ferry_construct construct = {.kind = FERRY_REGION,
                                        .device = stream->gpu->handle,
                                        .queue = stream->queue,
                                        .name = name,
                                        .place = name, /* -g would tell no more */
                                        .region = region,
                                        .may_defer = !waits};
    const ferry_status status = ferry_private_construct(&construct);
    stream_note(stream, status, construct.pending, "run a region");
}

void stream_drain(struct stream *stream)
{
    stream_note(stream, ferry_event_wait(stream->last), (ferry_event){0}, "wait for a queue");
}

/* Under the lock, which a callback does not need. */
static void make_due_callbacks(struct stream *stream)
{
    is_collecting = true;
    for (struct callback *first; (first = stream->first_callback) != NULL;) {
        bool is_due = stream->last.queue == NULL;
        if (!is_due)
            check(ferry_event_query(first->due, &is_due), "test a queue");
        if (!is_due)
            break;
        stream->first_callback = first->next;
        stream->callback_count--;
        first->function(first->context);
        free(first);
    }
    is_collecting = false;
}

/* It lets go of the lock meanwhile, so that other threads can test the queue and add to it. */
static void wait_for(struct stream *stream, bool with_own_work)
{
    pthread_mutex_lock(&stream->lock);
    const ferry_event end = stream->last;
    void *handle = stream->handle;
    pthread_mutex_unlock(&stream->lock);
    check(ferry_event_wait(end), "wait for a queue");
    if (handle != NULL && with_own_work)
        gpu_wait_for_stream(handle);
    pthread_mutex_lock(&stream->lock);
    if (stream->last.queue == end.queue && stream->last.position == end.position)
        set_last(stream, (ferry_event){0});
    make_due_callbacks(stream);
    if (stream->handle != NULL)
        has_queued_work[stream->gpu->number] = true;
    pthread_mutex_unlock(&stream->lock);
}

static void wait_for_others(const struct stream *stream)
{
    const int number = stream->gpu->number;
    struct stream *first = &blocking[number];
    pthread_mutex_lock(&first->lock);
    if (stream != first) {
        stream_drain(first);
    } else if (atomic_exchange(&has_queued_work[number], false)) {
        for (struct stream *other = first->next; other != NULL; other = other->next)
            wait_for(other, true);
    }
    pthread_mutex_unlock(&first->lock);
}

/* Whoever clears has_queued_work keeps the blocking stream locked until that work has ended. */
void stream_catch_up(const struct stream *stream)
{
    const int number = stream->gpu->number;
    if (stream_blocks(stream) ? has_queued_work[number] : blocking[number].is_busy)
        wait_for_others(stream);
}

void stream_prepare(struct stream *stream)
{
    const struct stream *first = &blocking[stream->gpu->number];
    gpu_make_current(stream->gpu);
    if (stream == first || first->is_busy)
        wait_for_others(stream);
    /* A stream of the program's has the order that the program gave it. */
    if (!stream->is_adopted && gpu_stream_is_busy(NULL))
        gpu_wait_for_stream(NULL);
}

void stream_wait_all(const struct gpu *gpu)
{
    struct stream *first = &blocking[gpu->number];
    stream_prepare(first);
    if (first->is_busy)
        wait_for(first, false);
}

void stream_collect(const struct gpu *gpu)
{
    struct stream *first = &blocking[gpu->number];
    if (!has_queued_work[gpu->number])
        return;
    pthread_mutex_lock(&first->lock);
    for (struct stream *stream = first->next; stream != NULL; stream = stream->next) {
        pthread_mutex_lock(&stream->lock);
        make_due_callbacks(stream);
        pthread_mutex_unlock(&stream->lock);
    }
    pthread_mutex_unlock(&first->lock);
}

struct stream *GOMP_OFFLOAD_openacc_async_construct(int number)
{
    struct stream *first = &blocking[number];
    struct stream *stream = allocate(sizeof *stream);
    start_stream(stream, first->gpu);
    pthread_mutex_lock(&first->lock);
    stream->next = first->next;
    first->next = stream;
    pthread_mutex_unlock(&first->lock);
    return stream;
}

/* libgomp calls it at exit too, even in a forked child, whose locks may be held. */
bool GOMP_OFFLOAD_openacc_async_destruct(struct stream *stream)
{
    struct ferry_process process;
    if (ferry_private_process(&process) != FERRY_OK)
        return true;
    struct stream *before = &blocking[stream->gpu->number];
    pthread_mutex_t *list_lock = &before->lock;
    pthread_mutex_lock(list_lock);
    wait_for(stream, !stream->is_adopted);
    while (before->next != stream)
        before = before->next;
    before->next = stream->next;
    pthread_mutex_unlock(list_lock);
    packets_free(stream->packets);
    ferry_queue_release(stream->queue);
    ferry_queue_release(stream->lender);
    pthread_mutex_destroy(&stream->lock);
    free(stream);
    return true;
}

/* The first query of a position records its fence. Work that ended long ago must test true then. */
int GOMP_OFFLOAD_openacc_async_test(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    const int64_t deadline =
        stream->tested != stream->last.position ? clock_now() + FENCE_PATIENCE_NS : 0;
    stream->tested = stream->last.position;
    bool is_complete = false;
    do
        check(ferry_event_query(stream->last, &is_complete), "test a queue");
    while (!is_complete && clock_now() < deadline);
    if (is_complete) {
        set_last(stream, (ferry_event){0});
        make_due_callbacks(stream);
        is_complete = stream->handle == NULL || !gpu_stream_is_busy(stream->handle);
    }
    pthread_mutex_unlock(&stream->lock);
    return is_complete;
}

bool GOMP_OFFLOAD_openacc_async_synchronize(struct stream *stream)
{
    wait_for(stream, true);
    return true;
}

bool GOMP_OFFLOAD_openacc_async_serialize(struct stream *first, struct stream *second)
{
    const char *action = "order two queues";
    ferry_event end = {0};
    pthread_mutex_lock(&first->lock);
    if (first != second && (first->is_busy || first->handle != NULL))
        check(ferry_event_record(first->queue, &end), action);
    pthread_mutex_unlock(&first->lock);
    if (end.queue == NULL)
        return true;
    pthread_mutex_lock(&second->lock);
    ferry_status status = ferry_queue_after(second->queue, end);
    if (status == FERRY_OK)
        status = ferry_event_record(second->queue, &end);
    stream_note(second, status, end, action);
    pthread_mutex_unlock(&second->lock);
    return true;
}

/* What the program has put in the stream itself may use the memory too. */
void stream_add_callback(struct stream *stream, void (*function)(void *), void *context)
{
    struct callback *callback = allocate(sizeof *callback);
    pthread_mutex_lock(&stream->lock);
    if (stream->handle != NULL) {
        ferry_event end = {0};
        const ferry_status status = ferry_event_record(stream->queue, &end);
        stream_note(stream, status, end, "free memory behind a queue");
    }
    *callback = (struct callback){NULL, stream->last, function, context};
    *(stream->first_callback == NULL ? &stream->first_callback : &stream->last_callback->next) =
        callback;
    stream->last_callback = callback;
    if (++stream->callback_count % MOST_CALLBACKS == 0 || !stream->is_busy)
        make_due_callbacks(stream);
    pthread_mutex_unlock(&stream->lock);
}

/* Under the lock of a drained stream. A wrapped queue holds no work back, so the program's own work
 * can follow at once. */
static void wrap(struct stream *stream, void *handle)
{
    make_due_callbacks(stream);
    must(ferry_queue_wrap(stream->gpu->handle, handle, &stream->queue), "use the CUDA stream");
    stream->handle = handle;
    stream->tested = 0;
    has_queued_work[stream->gpu->number] = true;
}

void *GOMP_OFFLOAD_openacc_cuda_get_stream(struct stream *stream)
{
    gpu_make_current(stream->gpu);
    pthread_mutex_lock(&stream->lock);
    if (stream->handle == NULL) {
        stream_drain(stream);
        stream->lender = stream->queue;
        wrap(stream, driver_read_handles(stream->lender).stream);
    }
    void *handle = stream->handle;
    pthread_mutex_unlock(&stream->lock);
    return handle;
}

/* A lender stays, since the program may have given its stream to another queue. */
int GOMP_OFFLOAD_openacc_cuda_set_stream(struct stream *stream, void *handle)
{
    wait_for(stream, true);
    pthread_mutex_lock(&stream->lock);
    stream_drain(stream);
    ferry_queue_release(stream->queue);
    wrap(stream, handle);
    stream->is_adopted = true;
    pthread_mutex_unlock(&stream->lock);
    return 1;
}
