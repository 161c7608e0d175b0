/* Images that a directive compiler made. */
#include <string.h>

#include "backends/cuda/chain.h"
#include "core/base/heap.h"

enum { USUAL_THREADS = 128, LINK_LOG_BYTES = 2048 };

struct backend_image {
    const struct cuda_gpu *gpu;
    cu_library library;
};

ferry_status cuda_link_identify(backend_device *device, char **identity)
{
    *identity = heap_print("linked by driver %d for sm_%d", cuda.version,
                           cuda_gpu_of(device)->architecture);
    return *identity != NULL ? FERRY_OK : FERRY_ERROR_MEMORY;
}

/* The linker owns its output. */
static ferry_status link_modules(cu_linker linker, const char *const *modules, size_t count,
                                 struct backend_binary *binary)
{
    for (size_t i = 0; i < count; i++)
        TRY(cuda_check(cuda.cuLinkAddData(linker, CU_JIT_INPUT_PTX, (void *)modules[i],
                                          strlen(modules[i]) + 1, NULL, 0, NULL, NULL),
                       "compile PTX"));
    void *linked;
    size_t bytes;
    TRY(cuda_check(cuda.cuLinkComplete(linker, &linked, &bytes), "link PTX"));
    void *code = heap_allocate(bytes);
    if (code == NULL)
        return FERRY_ERROR_MEMORY;
    *binary = (struct backend_binary){.code = memcpy(code, linked, bytes), .code_bytes = bytes};
    return FERRY_OK;
}

ferry_status cuda_link(backend_device *device, const char *const *modules, size_t count,
                       struct backend_binary *binary)
{
    const struct cuda_gpu *gpu = cuda_gpu_of(device);
    char log[LINK_LOG_BYTES] = "";
    unsigned options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)}; /* NOLINT(performance-no-int-to-ptr) */
    cu_linker linker;
    const bool entered = cuda_enter(gpu->context);
    ferry_status status = cuda_check(cuda.cuLinkCreate(2, options, values, &linker), "link PTX");
    if (status == FERRY_OK) {
        status = link_modules(linker, modules, count, binary);
        cuda.cuLinkDestroy(linker);
    }
    cuda_leave(entered);
    if (status != FERRY_ERROR_SYSTEM)
        return status;
    return fail(FERRY_ERROR_COMPILE, "%s; this GPU is an sm_%d%s%s", ferry_error_message(),
                gpu->architecture, *log != '\0' ? "\n" : "", log);
}

ferry_status cuda_image_load(backend_device *device, const void *bytes, size_t size,
                             backend_image **image)
{
    (void)size;
    backend_image *made = heap_allocate(sizeof *made);
    if (made == NULL)
        return FERRY_ERROR_MEMORY;
    made->gpu = cuda_gpu_of(device);
    const bool entered = cuda_enter(made->gpu->context);
    cu_result result = cuda.cuLibraryLoadData(&made->library, bytes, NULL, NULL, 0, NULL, NULL, 0);
    if (result == CUDA_SUCCESS) {
        /* A library loads lazily. Asking for its module tells whether it suits this GPU. */
        cu_module module;
        result = cuda.cuLibraryGetModule(&module, made->library);
        if (result != CUDA_SUCCESS)
            cuda.cuLibraryUnload(made->library);
    }
    cuda_leave(entered);
    const ferry_status status = cuda_check(result, "load the image");
    if (status == FERRY_OK) {
        *image = made;
        return FERRY_OK;
    }
    const int architecture = made->gpu->architecture;
    free(made);
    return fail(status, "%s; this GPU is an sm_%d", ferry_error_message(), architecture);
}

void cuda_image_unload(backend_image *image)
{
    cuda_chains_forget(image->gpu);
    const bool entered = cuda_enter(image->gpu->context);
    cuda.cuLibraryUnload(image->library);
    cuda_leave(entered);
    free(image);
}

ferry_status cuda_image_variable(backend_image *image, const char *name, size_t bytes,
                                 backend_memory **memory)
{
    cu_pointer address;
    size_t size;
    const bool entered = cuda_enter(image->gpu->context);
    const cu_result result = cuda.cuLibraryGetGlobal(&address, &size, image->library, name);
    cuda_leave(entered);
    if (result == CUDA_ERROR_NOT_FOUND)
        return fail(FERRY_ERROR_NOT_FOUND, "the image has no variable %s", name);
    TRY(cuda_check(result, "find a variable"));
    if (size < bytes)
        return fail(FERRY_ERROR_ARGUMENT, "%s has %zu bytes on the device, but %zu on the host",
                    name, size, bytes);
    *memory = (backend_memory *)address; /* NOLINT(performance-no-int-to-ptr) */
    return FERRY_OK;
}

ferry_status cuda_image_function(backend_image *image, const char *name,
                                 struct ferry_function *function)
{
    cu_kernel kernel;
    cu_function loaded;
    int most = 0;
    int blocks = 0;
    const bool entered = cuda_enter(image->gpu->context);
    cu_result result = cuda_kernel_load(image->library, name, &kernel, &loaded);
    if (result == CUDA_SUCCESS)
        result = cuda.cuFuncGetAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, loaded);
    const int threads = most < USUAL_THREADS ? most : USUAL_THREADS;
    if (result == CUDA_SUCCESS)
        result = cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, loaded, threads, 0);
    cuda_leave(entered);
    if (result == CUDA_ERROR_NOT_FOUND)
        return fail(FERRY_ERROR_NOT_FOUND, "the image has no function %s", name);
    TRY(cuda_check(result, "load a region"));
    *function = (struct ferry_function){.handle = kernel,
                                        .most_threads = (unsigned)most,
                                        .resident_threads =
                                            (unsigned)(blocks * threads * image->gpu->info.cores)};
    return FERRY_OK;
}
