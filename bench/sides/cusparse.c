/* The sparse product's baseline: cuSPARSE, with its analysis done beforehand. */
#include <cusparse.h>

#include "bench/sides/cuda_side.h"
#include "bench/sides/products.h"

#define CUSPARSE(call) require(call, #call)
static void require(cusparseStatus_t status, const char *call)
{
    if (status != CUSPARSE_STATUS_SUCCESS)
        side_fail("%s: %s", call, cusparseGetErrorString(status));
}

static cusparseHandle_t handle;
static cusparseSpMatDescr_t matrix;
static cusparseDnVecDescr_t x, y;
static void *workspace;
static const double one = 1, zero = 0;

#define PRODUCT(function, last)                                                                    \
    CUSPARSE(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y,         \
                      CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, last))

static void start_product(void)
{
    size_t bytes;
    CUSPARSE(cusparseCreate(&handle));
    CUSPARSE(cusparseSetStream(handle, cuda_enter(0)));
    CUSPARSE(cusparseCreateCsr(&matrix, sparse.rows, sparse.rows, sparse.entries, sparse.starts,
                               sparse.columns, sparse.values, CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    CUSPARSE(cusparseCreateDnVec(&x, sparse.rows, sparse.x, CUDA_R_64F));
    CUSPARSE(cusparseCreateDnVec(&y, sparse.rows, sparse.y, CUDA_R_64F));
    PRODUCT(cusparseSpMV_bufferSize, &bytes);
    workspace = side_device_array(bytes + 1);
#if CUDA_VERSION >= 12040
    PRODUCT(cusparseSpMV_preprocess, workspace);
#endif
}

static void repeat_product(long count)
{
    CUstream stream = cuda_enter(0);
    for (long i = 0; i < count; i++)
        PRODUCT(cusparseSpMV, workspace);
    CUDA(cuStreamSynchronize(stream));
}

const struct work works[] = {
    {"spmv", &sparse_problem, &cuda_memory, start_product, repeat_product, NULL},
    {0},
};
