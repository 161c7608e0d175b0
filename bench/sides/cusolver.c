/* The batch on CUDA, a stream to a thread: by plain cuSOLVER, and through Ferry's native calls. */
#include <cusolverDn.h>

#include "bench/sides/batch.h"
#include "bench/sides/cuda_side.h"
#include "bench/sides/ferry_side.h"

#define CUSOLVER(call) require(call, #call)
static void require(cusolverStatus_t status, const char *call)
{
    if (status != CUSOLVER_STATUS_SUCCESS)
        side_fail("%s: cuSOLVER error %d", call, (int)status);
}

static struct solver {
    cusolverDnHandle_t handle;
    CUstream stream;
    double *workspace;
} solvers[MOST_THREADS];

static void release_solver(void *object)
{
    const struct solver *solver = object;
    CUSOLVER(cusolverDnDestroy(solver->handle));
    cuda_memory.destroy(solver->workspace, 0);
}

static void start_solvers(void)
{
    const int n = (int)job.size;
    cuda_enter(0);
    for (int i = 0; i < job.threads; i++) {
        struct solver *solver = &solvers[i];
        int count;
        CUSOLVER(cusolverDnCreate(&solver->handle));
        CUSOLVER(cusolverDnDgetrf_bufferSize(solver->handle, n, n, NULL, n, &count));
        solver->stream = NULL;
        solver->workspace = cuda_memory.create((size_t)count * sizeof(double));
        side_defer(release_solver, solver);
    }
}

static void factor(struct solver *solver, CUstream stream, double *entries, int *pivots)
{
    const int n = (int)job.size;
    if (solver->stream != stream)
        CUSOLVER(cusolverDnSetStream(solver->handle, solver->stream = stream));
    CUSOLVER(
        cusolverDnDgetrf(solver->handle, n, n, entries, n, solver->workspace, pivots, pivots + n));
}

/* Submitting takes less time than factoring, so shares that were taken on demand would be uneven.
 */
static const struct matrix *take_share(int done)
{
    return side_thread + done * job.threads < MATRICES ? batch_take() : NULL;
}

static void repeat_plain(long count)
{
    (void)count;
    CUstream stream = cuda_enter(side_thread);
    const struct matrix *matrix;
    for (int done = 0; (matrix = take_share(done)) != NULL; done++)
        factor(&solvers[side_thread], stream, matrix->entries, matrix->pivots);
    CUDA(cuStreamSynchronize(stream));
}

static int factor_natively(const ferry_native *native, void *solver)
{
    factor(solver, native->stream, native->addresses[0].pointer, native->addresses[1].pointer);
    return 0;
}

static void repeat_ferry(long count)
{
    (void)count;
    const struct matrix *matrix;
    for (int done = 0; (matrix = take_share(done)) != NULL; done++)
        batch_call(FERRY_ASYNC, matrix, factor_natively, &solvers[side_thread]);
    FERRY_OR_EXIT(ferry_queue_wait(FERRY_ASYNC));
}

const struct work works[] = {
    {"batch", &batch_problem, &mapped_memory, start_solvers, repeat_ferry, NULL},
    {"batch-plain", &batch_problem, &cuda_memory, start_solvers, repeat_plain, NULL},
    {0},
};
