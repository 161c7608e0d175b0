/* Allocations and copies. */
#include <stdio.h>
#include <string.h>

#include "frontends/common/addresses.h"
#include "frontends/gcc/construct.h"
#include "frontends/gcc/libgomp.h"
#include "frontends/gcc/registry.h"
#include "frontends/gcc/stacks.h"
#include "frontends/gcc/tool.h"

enum {
    LARGE_BYTES = 64 << 10, /* worth a look for memory to reuse, or at whether it is pinned */
    TABLE_SLACK = 32,       /* that libgomp adds to its table of arguments, to align it */
};

/* The program has asked for the memory itself, and looks at the answer. */
static _Thread_local bool may_refuse;

void *acc_malloc(size_t bytes)
{
    may_refuse = true;
    void *address = libgomp()->acc_allocate(bytes);
    may_refuse = false;
    return address;
}

void *omp_target_alloc(size_t bytes, int device)
{
    may_refuse = true;
    void *address = libgomp()->omp_allocate(bytes, device);
    may_refuse = false;
    return address;
}

static void *allocate_under_pressure(const struct gpu *gpu, size_t bytes)
{
    struct stream *blocking = stream_resolve(gpu, NULL);
    stream_wait_all(gpu);
    pthread_mutex_lock(&blocking->lock);
    stacks_release(gpu);
    pthread_mutex_unlock(&blocking->lock);
    void *address = addresses_allocate(gpu->handle, bytes, false);
    if (address == NULL && !may_refuse)
        quit("cannot map %zu more bytes: %s", bytes, ferry_error_message());
    return address;
}

void *GOMP_OFFLOAD_alloc(int number, size_t bytes)
{
    const struct gpu *gpu = gpu_get(number);
    if (bytes == 0)
        return NULL;
    gpu_make_current(gpu);
    if (bytes >= LARGE_BYTES)
        stream_collect(gpu);
    void *address = addresses_allocate(gpu->handle, bytes, false);
    if (address == NULL)
        address = allocate_under_pressure(gpu, bytes);
    if (address != NULL)
        tool_tell_memory(TOOL_ALLOC, address, bytes);
    struct construct *construct = construct_current();
    if (construct == NULL || may_refuse)
        return address;
    const bool has_table = construct->table != NULL && construct->table_address == NULL;
    if (has_table)
        construct->table_address = address;
    construct->has_own_data |=
        !has_table || bytes >= construct->count * sizeof(void *) + TABLE_SLACK;
    return address;
}

/* Ferry does not know what a region touches. So memory is freed in a callback behind its queue's
 * work, or else behind all work, as the driver's would be. */
bool GOMP_OFFLOAD_free(int number, void *address)
{
    if (!stream_is_collecting()) {
        stream_wait_all(gpu_get(number));
        tool_tell_memory(TOOL_FREE, address, SIZE_MAX);
    }
    if (!addresses_release(address))
        quit(
            "cannot free %p: it is not the start of an allocation on the GPU, or was freed already",
            address);
    return true;
}

/* libgomp frees memory in the callback, and work in the default stream may still be using it. */
void GOMP_OFFLOAD_openacc_async_queue_callback(struct stream *stream, void (*function)(void *),
                                               void *context)
{
    construct_prepare(stream);
    stream_add_callback(stream, function, context);
}

/* Memory that the program has from CUDA itself gets a buffer, which the caller releases. */
static ferry_status locate(const struct gpu *gpu, const void *address, size_t bytes,
                           ferry_span *span, ferry_buffer **wrapped)
{
    const struct allocation found = addresses_find(address);
    *wrapped = NULL;
    if (found.buffer != NULL) {
        *span =
            ferry_buffer_span(found.buffer, (size_t)((const char *)address - found.begin), bytes);
        return FERRY_OK;
    }
    const ferry_status status = ferry_buffer_wrap(gpu->handle, (void *)address, bytes, wrapped);
    *span = ferry_buffer_span(*wrapped, 0, bytes);
    return status;
}

/* omp_target_memcpy tells the program of a bad argument, and libgomp ends it otherwise. */
static bool is_refused(ferry_status status, const void *to, const void *from, size_t bytes)
{
    if (status == FERRY_ERROR_ARGUMENT)
        warn("cannot copy %zu bytes from %p to %p: %s", bytes, from, to, ferry_error_message());
    return status == FERRY_ERROR_ARGUMENT;
}

/* GCC gives no names of variables, so a construct's go by its region. */
static const char *name_of_data(const struct construct *construct)
{
    if (construct == NULL || construct->symbol == NULL || !gpu_settings()->wants_names)
        return NULL;
    struct name name;
    snprintf(name.text, sizeof name.text, "data of %.200s",
             registry_name_region(construct->symbol).text);
    return name_keep(&name);
}

/* An unobserved construct's uploads need no wait of their own, since its region follows them. */
static bool transfer(struct stream *stream, unsigned direction, void *to, const void *from,
                     size_t bytes)
{
    if (bytes == 0)
        return true;
    const bool is_up = direction == FERRY_TO;
    const bool blocks = stream_blocks(stream);
    const struct construct *construct = construct_current();
    construct_prepare(stream);
    if (construct != NULL && !is_up) /* another thread's region may have shared the mapping */
        stream_catch_up(stream);
    struct ferry_transfer transfer = {.direction = direction,
                                      .host = is_up ? (void *)from : to,
                                      .name = name_of_data(construct),
                                      .is_awaited = blocks};
    /* A wrapped queue would wait before it read an upload's bytes, in case the program's own work
     * writes them. That can be so only of pinned memory. */
    const bool is_wrapped = stream->handle != NULL;
    transfer.is_pinned =
        (bytes >= LARGE_BYTES || is_wrapped) && gpu_is_pinned(transfer.host, bytes);
    transfer.is_unordered = blocks || (is_wrapped && is_up && !transfer.is_pinned);
    ferry_buffer *wrapped;
    ferry_status status = locate(stream->gpu, is_up ? to : from, bytes, &transfer.device, &wrapped);
    pthread_mutex_lock(&stream->lock);
    transfer.waits = blocks && !(is_up && construct_is_unobserved());
    if (status == FERRY_OK)
        status = ferry_private_transfer(stream->queue, &transfer);
    const bool is_bad = is_refused(status, to, from, bytes);
    if (!is_bad)
        stream_note(stream, status, transfer.pending,
                    is_up ? "copy to the GPU" : "copy from the GPU");
    pthread_mutex_unlock(&stream->lock);
    ferry_buffer_release(wrapped);
    return !is_bad;
}

/* How many of an upload's first bytes were for the construct's table. */
static size_t catch_table(const char *to, const void *from, size_t bytes)
{
    const struct construct *construct = construct_current();
    if (construct == NULL || construct->table_address == NULL)
        return 0;
    const size_t offset = (uintptr_t)to - (uintptr_t)construct->table_address;
    const size_t size = construct->count * sizeof(void *);
    if (offset >= size)
        return 0;
    const size_t caught = bytes < size - offset ? bytes : size - offset;
    memcpy((char *)construct->table + offset, from, caught);
    return caught;
}

bool GOMP_OFFLOAD_openacc_async_host2dev(int number, void *to, const void *from, size_t bytes,
                                         struct stream *stream)
{
    const size_t caught = catch_table(to, from, bytes);
    return transfer(stream_resolve(gpu_get(number), stream), FERRY_TO, (char *)to + caught,
                    (const char *)from + caught, bytes - caught);
}

bool GOMP_OFFLOAD_openacc_async_dev2host(int number, void *to, const void *from, size_t bytes,
                                         struct stream *stream)
{
    return transfer(stream_resolve(gpu_get(number), stream), FERRY_FROM, to, from, bytes);
}

bool GOMP_OFFLOAD_host2dev(int number, void *to, const void *from, size_t bytes)
{
    return GOMP_OFFLOAD_openacc_async_host2dev(number, to, from, bytes, NULL);
}

bool GOMP_OFFLOAD_dev2host(int number, void *to, const void *from, size_t bytes)
{
    return GOMP_OFFLOAD_openacc_async_dev2host(number, to, from, bytes, NULL);
}

bool GOMP_OFFLOAD_dev2dev(int number, void *to, const void *from, size_t bytes)
{
    if (bytes == 0 || to == from)
        return true;
    struct stream *stream = stream_resolve(gpu_get(number), NULL);
    ferry_span spans[2];
    ferry_buffer *wrapped[2] = {NULL, NULL};
    stream_prepare(stream);
    ferry_status status = locate(stream->gpu, to, bytes, &spans[0], &wrapped[0]);
    if (status == FERRY_OK)
        status = locate(stream->gpu, from, bytes, &spans[1], &wrapped[1]);
    pthread_mutex_lock(&stream->lock);
    if (status == FERRY_OK)
        status = ferry_copy(stream->queue, spans[0], spans[1]);
    if (status == FERRY_OK)
        status = ferry_queue_wait(stream->queue);
    const bool is_bad = is_refused(status, to, from, bytes);
    if (!is_bad)
        stream_note(stream, status, (ferry_event){0}, "copy on the GPU");
    pthread_mutex_unlock(&stream->lock);
    ferry_buffer_release(wrapped[0]);
    ferry_buffer_release(wrapped[1]);
    return !is_bad;
}
