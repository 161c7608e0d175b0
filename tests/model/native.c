/* A native call that copies its second access to its first, in each backend's own terms. */
#include <dlfcn.h>
#include <string.h>

#include "tests/model/model.h"

static int (*cuda_copy)(void *to, const void *from, size_t bytes, void *stream);
static int (*opencl_copy)(void *queue, void *from, void *to, size_t from_offset, size_t to_offset,
                          size_t bytes, unsigned waits, const void *wait_list, void *event);

static void *find(const char *library, const char *name)
{
    void *symbol = dlsym(dlopen(library, RTLD_NOW), name);
    if (symbol == NULL)
        model_fail(NULL, "%s has no %s", library, name);
    return symbol;
}

void native_prepare(const ferry_device_info *info)
{
    if (strcmp(info->backend, "cuda") == 0)
        *(void **)&cuda_copy = find("libcuda.so.1", "cuMemcpyAsync");
    if (strcmp(info->backend, "opencl") == 0)
        *(void **)&opencl_copy = find("libOpenCL.so.1", "clEnqueueCopyBuffer");
}

int native_copy(const ferry_native *native, void *bytes)
{
    const ferry_address *to = &native->addresses[0];
    const ferry_address *from = &native->addresses[1];
    const size_t count = *(const size_t *)bytes;
    if (strcmp(native->device->backend, "cuda") == 0)
        return cuda_copy(to->pointer, from->pointer, count, native->stream);
    if (strcmp(native->device->backend, "opencl") == 0)
        return opencl_copy(native->stream, from->memory, to->memory, from->offset, to->offset,
                           count, 0, NULL, NULL);
    memcpy(to->pointer, from->pointer, count);
    return 0;
}
