/* What the plugin tells libgomp of itself and of its devices. */
#include <stdlib.h>
#include <strings.h>

#include "frontends/gcc/construct.h"
#include "frontends/gcc/image.h"
#include "frontends/gcc/libgomp.h"
#include "frontends/gcc/registry.h"
#include "frontends/gcc/stacks.h"
#include "frontends/gcc/stream.h"

enum { RUNS_OPENMP = 1 << 2, RUNS_OPENACC = 1 << 3 };

enum {
    PROPERTY_MEMORY = 1,
    PROPERTY_FREE_MEMORY,
    PROPERTY_NAME = 0x10001,
    PROPERTY_VENDOR,
    PROPERTY_DRIVER,
};

/* Reductions' variables, array descriptors and tables of arguments are smaller. */
enum { SMALLEST_ARRAY_BYTES = 1024 };

static const struct ferry_remedies for_openmp = {.tiny_regions =
                                                     "Join neighbouring loops into one region.",
                                                 .smallest_array = SMALLEST_ARRAY_BYTES};

static const struct ferry_remedies for_openacc = {
    .repeated_copies = "Keep them on the device: `acc data` around the loop, and\n"
                       "  `acc update` only for what the host needs in between.",
    .many_allocations = "Map each array once, with `acc data` or `acc enter data`.",
    .tiny_regions = "Give them `async` and wait once, or join neighbouring loops into one region.",
    .smallest_array = SMALLEST_ARRAY_BYTES};

static atomic_bool uses_openacc;

unsigned GOMP_OFFLOAD_version(void)
{
    return libgomp()->version;
}

const char *GOMP_OFFLOAD_get_name(void)
{
    return "nvptx";
}

unsigned GOMP_OFFLOAD_get_caps(void)
{
    return RUNS_OPENMP | RUNS_OPENACC;
}

int GOMP_OFFLOAD_get_type(void)
{
    return DEVICE_NVIDIA;
}

/* A program with no device code may ask, and hear that there is none. */
int GOMP_OFFLOAD_get_num_devices(void)
{
    const char *type = getenv("ACC_DEVICE_TYPE");
    if (gpu_count() == 0 && registry_has_images() &&
        (type == NULL || strcasecmp(type, "host") != 0))
        quit("%s", gpu_absence());
    return gpu_count();
}

bool GOMP_OFFLOAD_init_device(int number)
{
    if (gpu_settings()->checks)
        quit("the check cannot follow a program from GCC, since libgomp keeps its mappings; run it "
             "without --check and FERRY_CHECK");
    stream_open_gpu(gpu_get(number));
    ferry_private_advise(uses_openacc ? &for_openacc : &for_openmp);
    return true;
}

/* acc_shutdown has unloaded the images by now. At exit they stay, and nothing is worth freeing. */
bool GOMP_OFFLOAD_fini_device(int number)
{
    const struct gpu *gpu = gpu_get(number);
    struct ferry_process process;
    if (image_any_is_loaded(gpu) || ferry_private_process(&process) != FERRY_OK)
        return true;
    struct stream *blocking = stream_resolve(gpu, NULL);
    pthread_mutex_lock(&blocking->lock);
    stacks_release(gpu);
    pthread_mutex_unlock(&blocking->lock);
    must(ferry_device_trim(gpu->handle), "shut the GPU down");
    return true;
}

union property GOMP_OFFLOAD_openacc_get_property(int number, int property)
{
    if (number < 0 || number >= gpu_count())
        return (union property){.number = 0};
    const struct gpu *gpu = gpu_get(number);
    switch (property) {
    case PROPERTY_MEMORY:
        return (union property){.number = gpu->info->memory_bytes};
    case PROPERTY_FREE_MEMORY: {
        const struct gpu *own = libgomp()->thread_data();
        stream_collect(gpu);
        gpu_make_current(gpu);
        const size_t bytes = gpu_free_bytes(gpu);
        gpu_make_current(own != NULL ? own : gpu);
        return (union property){.number = bytes};
    }
    case PROPERTY_NAME:
        return (union property){.text = gpu->info->model};
    case PROPERTY_VENDOR:
        return (union property){.text = "Nvidia"};
    case PROPERTY_DRIVER:
        return (union property){.text = gpu_driver_name()};
    default:
        return (union property){.number = 0};
    }
}

/* A thread's data is its GPU. libgomp may attach a thread to one that it has not opened. */
void *GOMP_OFFLOAD_openacc_create_thread_data(int number)
{
    struct gpu *gpu = gpu_get(number);
    uses_openacc = true;
    ferry_private_advise(&for_openacc);
    if (gpu->context != NULL)
        gpu_make_current(gpu);
    construct_admit_thread(gpu);
    return gpu;
}

void GOMP_OFFLOAD_openacc_destroy_thread_data(void *data)
{
    (void)data;
}

void *GOMP_OFFLOAD_openacc_cuda_get_current_device(void)
{
    struct gpu *gpu = libgomp()->thread_data();
    return gpu != NULL ? &gpu->device : NULL;
}

void *GOMP_OFFLOAD_openacc_cuda_get_current_context(void)
{
    const struct gpu *gpu = libgomp()->thread_data();
    return gpu != NULL ? gpu->context : NULL;
}
