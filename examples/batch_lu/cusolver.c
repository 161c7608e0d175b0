/* LU by cuSOLVER, in native calls on a CUDA device. The handle is used only inside such calls,
 * where the device's context is current. */
#include "../example.h"
#include "methods.h"

#include <cusolverDn.h>

struct state {
    cusolverDnHandle_t handle;
    ferry_buffer *workspace; /* `length` doubles, and one more for cuSOLVER's status */
    int length;
    int n;
};

static int open_handle(const ferry_native *native, void *context)
{
    (void)native;
    struct state *state = context;
    return cusolverDnCreate(&state->handle) ||
           cusolverDnDgetrf_bufferSize(state->handle, state->n, state->n, NULL, state->n,
                                       &state->length);
}

/* The stream is that of whichever queue made the call, so it is set each time. */
static int call_cusolver(const ferry_native *native, void *context)
{
    const struct state *state = context;
    double *workspace = native->addresses[2].pointer;
    return cusolverDnSetStream(state->handle, native->stream) ||
           cusolverDnDgetrf(state->handle, state->n, state->n, native->addresses[0].pointer,
                            state->n, workspace, native->addresses[1].pointer,
                            (int *)(workspace + state->length));
}

static int close_handle(const ferry_native *native, void *context)
{
    (void)native;
    const struct state *state = context;
    return (int)cusolverDnDestroy(state->handle);
}

static void *start(int n)
{
    struct state *state = allocate(1, sizeof *state);
    state->n = n;
    FERRY_OR_EXIT(ferry_native_call(FERRY_SYNC, "cusolverDnCreate", open_handle, state, NULL, 0));
    FERRY_OR_EXIT(
        ferry_buffer_create(NULL, ((size_t)state->length + 1) * sizeof(double), &state->workspace));
    return state;
}

static void factor(void *context, struct batch batch)
{
    struct state *state = context;
    for (long m = 0; m < batch.count; m++) {
        const struct batch one = batch_slice(batch, m, m + 1);
        const ferry_access accesses[] = {
            {batch_matrices(one), FERRY_READ | FERRY_WRITE},
            {batch_pivots(one), FERRY_WRITE},
            {FERRY_BUFFER(state->workspace, double, 0, state->length + 1),
             FERRY_READ | FERRY_WRITE}};
        FERRY_OR_EXIT(ferry_native_call(FERRY_ASYNC, "getrf", call_cusolver, state, accesses, 3));
    }
}

static void stop(void *context)
{
    struct state *state = context;
    FERRY_OR_EXIT(ferry_native_call(FERRY_SYNC, "cusolverDnDestroy", close_handle, state, NULL, 0));
    ferry_buffer_release(state->workspace);
    free(state);
}

const struct method cusolver_method = {"cuSOLVER", "cuda", start, factor, stop};
