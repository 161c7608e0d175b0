/* The OpenMP target offload peer, which GCC and LLVM each build. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "bench/sides/problems.h"

/* For GCC a thread is a warp, and only a simd loop uses its lanes. For LLVM a thread is a lane. */
#ifdef __clang__
#define SPREAD teams distribute parallel for
#else
#define SPREAD teams distribute parallel for simd
#endif

/* OpenMP would run on the host in silence if its runtime could not use the GPU. */
static int gpu(void)
{
    static int device = -1;
    if (device < 0) {
        int on_host = 1;
        device = (int)strtol(job.device + strlen("cuda:"), NULL, 10);
        if (device >= omp_get_num_devices())
            side_fail("the OpenMP runtime does not see %s", job.device);
#pragma omp target device(device) map(from : on_host)
        on_host = omp_is_initial_device();
        if (on_host)
            side_fail("the OpenMP runtime fell back to the host");
    }
    return device;
}

static void *create_array(size_t bytes)
{
    char *array = malloc(bytes);
    if (array != NULL) {
#pragma omp target enter data device(gpu()) map(alloc : array[:bytes])
    }
    return array;
}

static void destroy_array(void *object, size_t bytes)
{
    char *array = object;
#pragma omp target exit data device(gpu()) map(delete : array[:bytes])
    free(array);
}

static void *device_address(void *array)
{
    void *address = NULL;
#pragma omp target data device(gpu()) use_device_ptr(array)
    address = array;
    return address;
}

static void write_array(void *array, size_t offset, const void *host, size_t bytes)
{
    if (omp_target_memcpy(device_address(array), host, bytes, offset, 0, gpu(),
                          omp_get_initial_device()) != 0)
        side_fail("an upload failed");
}

static void read_array(void *host, void *array, size_t offset, size_t bytes)
{
    if (omp_target_memcpy(host, device_address(array), bytes, 0, offset, omp_get_initial_device(),
                          gpu()) != 0)
        side_fail("a download failed");
}

static const struct memory memory = {create_array, destroy_array, write_array, read_array};

static void start(void)
{
    gpu();
}

static void repeat_blocking(long count)
{
    uint32_t *x = counters[side_thread];
    for (long repeat = 0; repeat < count; repeat++) {
#pragma omp target SPREAD device(gpu()) num_teams(1)
        for (int i = 0; i < COUNTERS; i++)
            x[i] += STEP;
    }
}

static void repeat_launch(long count)
{
    uint32_t *x = counters[side_thread];
    for (long repeat = 0; repeat < count; repeat++) {
#pragma omp target SPREAD device(gpu()) num_teams(1) nowait depend(inout : x[0])
        for (int i = 0; i < COUNTERS; i++)
            x[i] += STEP;
    }
#pragma omp taskwait
}

static void repeat_regions(long count)
{
    const long n = job.size;
    for (long repeat = 0; repeat < count; repeat++) {
        uint32_t *in = regions[side_thread].in, *out = regions[side_thread].out;
#pragma omp target SPREAD device(gpu()) map(to : in[:n]) map(from : out[:n])
        for (long i = 0; i < n; i++)
            out[i] = in[i] + STEP;
        region_swap(&regions[side_thread]);
    }
}

/* `target update` needs the mapped array itself to be the host's end of the transfer. */
static char *mapped;

static void start_transfer(void)
{
    mapped = transfer.device;
    transfer.host = memcpy(mapped, transfer.host, transfer.bytes);
}

static void repeat_upload(long count)
{
    for (long repeat = 0; repeat < count; repeat++) {
#pragma omp target update device(gpu()) to(mapped[:transfer.bytes])
    }
}

static void repeat_download(long count)
{
    for (long repeat = 0; repeat < count; repeat++) {
#pragma omp target update device(gpu()) from(mapped[:transfer.bytes])
    }
}

static void repeat_sweep(long count)
{
    const int n = (int)grid.n;
    for (long repeat = 0; repeat < count; repeat++) {
        double *u = grid.u, *v = grid.v, change = 0;
#ifdef __clang__
#pragma omp target teams distribute parallel for collapse(2) device(gpu()) reduction(max : change)
        for (int j = 1; j < n - 1; j++) {
#else
#pragma omp target teams distribute parallel for device(gpu()) reduction(max : change)
        for (int j = 1; j < n - 1; j++) {
#pragma omp simd reduction(max : change)
#endif
            for (int i = 1; i < n - 1; i++) {
                const int at = j * n + i;
                const double mean = 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
                const double step = fabs(mean - u[at]);
                v[at] = mean;
                change = step > change ? step : change;
            }
        }
        grid.change = change;
        grid_swap();
    }
}

static void repeat_loop(long count)
{
    (void)count;
    grid_converge(repeat_sweep);
}

const struct work works[] = {
    {"launch", &counting_problem, &memory, NULL, repeat_launch, NULL},
    {"blocking", &counting_problem, &memory, NULL, repeat_blocking, NULL},
    {"regions", &region_problem, &memory, start, repeat_regions, NULL},
    {"upload", &upload_problem, &memory, start_transfer, repeat_upload, NULL},
    {"download", &download_problem, &memory, start_transfer, repeat_download, NULL},
    {"jacobi", &sweep_problem, &memory, NULL, repeat_sweep, NULL},
    {"loop", &converge_problem, &memory, NULL, repeat_loop, NULL},
    {0},
};
