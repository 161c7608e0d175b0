/* Streams, the fences that mark them, and waiting for both. A fence is a CUDA event. */
#include <sched.h>

#include "backends/cuda/burst.h"
#include "backends/cuda/chain.h"
#include "core/base/clock.h"
#include "core/base/heap.h"

/* A kernel that faults never signals, so a long wait is left to the driver, which sees that. */
enum { SIGNAL_PATIENCE_NS = 1000000, YIELD_PERIOD_NS = 50000, SPINS_PER_CLOCK_READ = 128 };

/* A stream is brisk while its last waits were all brief, which shows that the GPU has room. */
enum { BRIEF_WAIT_NS = 20000, WAITS_TO_BE_BRISK = 16 };

/* Commands would go into the application's graph, and the first look at their fence would spoil it.
 * The legacy stream is out of use while any blocking stream is captured. */
static ferry_status refuse_capture(cu_stream handle)
{
    unsigned is_capturing = 0;
    const cu_result result = cuda.cuStreamIsCapturing(handle, &is_capturing);
    if (is_capturing || result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return fail(FERRY_ERROR_STATE, "the stream is being captured; end the capture first");
    return FERRY_OK; /* any other trouble shows in the next command */
}

ferry_status cuda_stream_check(backend_stream *stream)
{
    const struct cuda_stream *self = cuda_stream_of(stream);
    const bool pushed = cuda_push(self->needed_context);
    const ferry_status status = refuse_capture(self->handle);
    cuda_pop(pushed);
    return status;
}

/* Drivers from 12.5 to 12.8 refuse a green context's stream in the first version of the query. The
 * second gives its primary context. A whole GPU takes the stream of any of its green contexts. */
static ferry_status check_foreign(const struct cuda_device *device, cu_stream handle)
{
    if ((uintptr_t)handle == CU_PER_THREAD_HANDLE)
        return fail(FERRY_ERROR_ARGUMENT,
                    "cudaStreamPerThread means another stream in each thread; "
                    "wrap one from cudaStreamCreate");
    cu_context context = NULL;
    cu_green_context green = NULL;
    const ferry_status status =
        cuda_check(cuda.cuStreamGetCtx_v2 != NULL ? cuda.cuStreamGetCtx_v2(handle, &context, &green)
                                                  : cuda.cuStreamGetCtx(handle, &context),
                   "wrap the stream");
    if (status != FERRY_OK)
        return status == FERRY_ERROR_SYSTEM ? FERRY_ERROR_ARGUMENT : status;
    if (device->green != NULL ? green != device->green : context != device->context)
        return fail(FERRY_ERROR_ARGUMENT,
                    device->green != NULL
                        ? "the stream does not run in this partition; wrap it on cuda:%d itself"
                        : "the stream is not in the primary context of cuda:%d; create it there",
                    device->gpu->ordinal);
    return refuse_capture(handle);
}

static ferry_status attach(struct cuda_stream *stream, cu_stream foreign)
{
    const struct cuda_device *device = stream->device;
    if (foreign != NULL) {
        stream->handle = foreign;
        stream->needed_context = device->gpu->context;
        return check_foreign(device, foreign);
    }
    if (device->green == NULL)
        return cuda_check(cuda.cuStreamCreate(&stream->handle, CU_STREAM_NON_BLOCKING),
                          "create a stream");
    pthread_mutex_lock(&device->gpu->green_lock);
    const cu_result result =
        cuda.cuGreenCtxStreamCreate(&stream->handle, device->green, CU_STREAM_NON_BLOCKING, 0);
    pthread_mutex_unlock(&device->gpu->green_lock);
    return cuda_check(result, "create a stream");
}

ferry_status cuda_stream_create(backend_device *device, void *foreign, backend_stream **stream)
{
    struct cuda_gpu *gpu = cuda_gpu_of(device);
    struct cuda_stream *made = heap_allocate(sizeof *made);
    if (made == NULL)
        return FERRY_ERROR_MEMORY;
    made->device = cuda_device_of(device);
    ferry_status status = cuda_workspace_take(gpu, &made->workspace);
    if (status != FERRY_OK)
        goto free_record;
    const bool entered = cuda_enter(gpu->context);
    status = attach(made, foreign);
    cuda_leave(entered);
    if (status != FERRY_OK)
        goto return_workspace;
    *stream = (backend_stream *)made;
    return FERRY_OK;

return_workspace:
    cuda_workspace_return(gpu, made->workspace);
free_record:
    free(made);
    return status;
}

void cuda_stream_destroy(backend_stream *stream)
{
    struct cuda_stream *self = cuda_stream_of(stream);
    struct cuda_gpu *gpu = self->device->gpu;
    if (self->needed_context == NULL) {
        const bool entered = cuda_enter(gpu->context);
        cuda.cuStreamDestroy(self->handle);
        cuda_leave(entered);
    }
    cuda_burst_destroy(self->burst);
    cuda_chains_destroy(self->chains_with_write);
    cuda_chains_destroy(self->chains_with_kernel);
    cuda_workspace_return(gpu, self->workspace);
    free(self);
}

/* The word arrives before the driver learns that the kernel has ended, and takes none of its locks.
 */
static bool await_signal(struct cuda_stream *stream, const unsigned *word, unsigned value)
{
    const int64_t start = clock_now();
    int64_t yielded = start;
    for (;;) {
        for (int spin = 0; spin < SPINS_PER_CLOCK_READ; spin++) {
            if (__atomic_load_n(word, __ATOMIC_ACQUIRE) == value)
                return true;
            clock_relax();
        }
        const int64_t now = clock_now();
        if (now - start > BRIEF_WAIT_NS)
            stream->waits_until_brisk = WAITS_TO_BE_BRISK;
        if (now - start > SIGNAL_PATIENCE_NS)
            return false;
        if (now - yielded > YIELD_PERIOD_NS) {
            sched_yield();
            yielded = now;
        }
    }
}

/* The stream writes the word itself, behind a memory fence. If it cannot, the driver waits. The
 * owner of a wrapped stream may ask the driver whether it is idle, so that one is left alone. */
static void signal_from_stream(struct cuda_stream *stream)
{
    struct cuda_workspace *workspace = stream->workspace;
    if (cuda.cuStreamWriteValue32 == NULL || stream->needed_context != NULL)
        return;
    const bool entered = cuda_enter(stream->device->gpu->context);
    if (cuda.cuStreamWriteValue32(stream->handle, cuda_pointer(workspace->signal),
                                  ++workspace->ticket, 0) == CUDA_SUCCESS)
        stream->ending = ENDING_SIGNAL;
    cuda_leave(entered);
}

ferry_status cuda_stream_wait(backend_stream *stream)
{
    struct cuda_stream *self = cuda_stream_of(stream);
    if (self->has_printed)
        self->ending = ENDING_OTHER;
    self->has_printed = false;
    self->waits_until_brisk -= self->waits_until_brisk > 0;
    if (self->ending == ENDING_BRIEF)
        signal_from_stream(self);
    const struct cuda_workspace *workspace = self->workspace;
    if ((self->ending == ENDING_SIGNAL &&
         await_signal(self, workspace->signal, workspace->ticket)) ||
        (self->ending == ENDING_CHAIN && await_signal(self, workspace->is_done, 1)))
        return FERRY_OK;
    self->waits_until_brisk = WAITS_TO_BE_BRISK;
    const bool entered = cuda_enter(self->needed_context);
    const cu_result result = cuda.cuStreamSynchronize(self->handle);
    cuda_leave(entered);
    return cuda_check(result, "wait for a stream");
}

ferry_status cuda_stream_after(backend_stream *stream, backend_fence *fence)
{
    struct cuda_stream *self = cuda_stream_of(stream);
    self->ending = ENDING_OTHER;
    const bool pushed = cuda_push(self->needed_context);
    const cu_result result = cuda.cuStreamWaitEvent(self->handle, (cu_event)fence, 0);
    cuda_pop(pushed);
    return cuda_check(result, "order two streams");
}

ferry_status cuda_event_create(const struct cuda_gpu *gpu, unsigned flags, cu_event *event)
{
    const bool entered = cuda_enter(gpu->context);
    const cu_result result = cuda.cuEventCreate(event, flags);
    cuda_leave(entered);
    return cuda_check(result, "create an event");
}

void cuda_event_destroy(cu_event event)
{
    const bool entered = cuda_enter(NULL);
    cuda.cuEventDestroy(event);
    cuda_leave(entered);
}

ferry_status cuda_event_record(const struct cuda_stream *stream, cu_event event)
{
    const bool pushed = cuda_push(stream->needed_context);
    const cu_result result = cuda.cuEventRecord(event, stream->handle);
    cuda_pop(pushed);
    return cuda_check(result, "record an event");
}

ferry_status cuda_fence_create(backend_stream *stream, backend_fence **fence)
{
    cu_event event;
    TRY(cuda_event_create(cuda_stream_of(stream)->device->gpu, CU_EVENT_DISABLE_TIMING, &event));
    *fence = (backend_fence *)event;
    return FERRY_OK;
}

void cuda_fence_destroy(backend_fence *fence)
{
    cuda_event_destroy((cu_event)fence);
}

ferry_status cuda_fence_record(backend_stream *stream, backend_fence *fence)
{
    cuda_stream_of(stream)->ending = ENDING_OTHER;
    return cuda_event_record(cuda_stream_of(stream), (cu_event)fence);
}

ferry_status cuda_fence_query(backend_fence *fence, bool *complete)
{
    const bool entered = cuda_enter(NULL);
    const cu_result result = cuda.cuEventQuery((cu_event)fence);
    cuda_leave(entered);
    if (result != CUDA_ERROR_NOT_READY)
        TRY(cuda_check(result, "query an event"));
    *complete = result == CUDA_SUCCESS;
    return FERRY_OK;
}

ferry_status cuda_fence_wait(backend_fence *fence)
{
    const bool entered = cuda_enter(NULL);
    const cu_result result = cuda.cuEventSynchronize((cu_event)fence);
    cuda_leave(entered);
    return cuda_check(result, "wait for an event");
}
