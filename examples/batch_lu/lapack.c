/* LU by LAPACK, in native calls on the CPU device. */
#include "../example.h"
#include "methods.h"

void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info);
void openblas_set_num_threads(int count);

/* This runs on the cores of the queue's partition. */
static int call_lapack(const ferry_native *native, void *context)
{
    const int *n = context;
    int info = 0;
    dgetrf_(n, n, native->addresses[0].pointer, n, native->addresses[1].pointer, &info);
    return info;
}

static void *start(int n)
{
#ifdef HAVE_OPENBLAS
    /* OpenBLAS has one count for the whole process, and all the parts are of one size. */
    const ferry_device_info *device = NULL;
    FERRY_OR_EXIT(ferry_device_describe(NULL, &device));
    openblas_set_num_threads(device->cores);
#endif
    int *order = allocate(1, sizeof *order);
    *order = n;
    return order;
}

static void factor(void *order, struct batch batch)
{
    for (long m = 0; m < batch.count; m++) {
        const struct batch one = batch_slice(batch, m, m + 1);
        const ferry_access accesses[] = {{batch_matrices(one), FERRY_READ | FERRY_WRITE},
                                         {batch_pivots(one), FERRY_WRITE}};
        FERRY_OR_EXIT(ferry_native_call(FERRY_ASYNC, "dgetrf", call_lapack, order, accesses, 2));
    }
}

const struct method lapack_method = {"LAPACK", "cpu", start, factor, free};
