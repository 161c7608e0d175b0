/* Plain OpenCL: the baseline of Ferry's OpenCL backend, and a peer of the other two. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

#include "bench/sides/problems.h"

enum { MOST_DEVICES = 16, GROUP = 256 };

static cl_device_id device;
static cl_context context;
static bool on_cpu;

/* A kernel object holds its arguments, so each thread has its own. */
static struct lane {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem in, out;
} lanes[MOST_THREADS];

#define OPENCL(call) require(call, #call)
static void require(cl_int status, const char *call)
{
    if (status != CL_SUCCESS)
        side_fail("%s: OpenCL error %d", call, status);
}

/* The device of the job's model or, for Ferry's CPU device, any CPU. */
static cl_device_id find_device(void)
{
    const bool any_cpu = strncmp(job.device, "cpu", strlen("cpu")) == 0;
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0;
    clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    for (cl_uint p = 0; p < platform_count && p < MOST_DEVICES; p++) {
        cl_device_id devices[MOST_DEVICES];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[p], any_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_ALL,
                       MOST_DEVICES, devices, &count);
        for (cl_uint i = 0; i < count && i < MOST_DEVICES; i++) {
            char name[256] = "";
            clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL);
            if (any_cpu || strstr(name, job.model) != NULL)
                return devices[i];
        }
    }
    exit(SIDE_ABSENT);
}

static cl_command_queue queue_of(int thread)
{
    cl_int status;
    if (context == NULL) {
        cl_device_type type;
        device = find_device();
        OPENCL(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
        on_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
        context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
        require(status, "clCreateContext");
    }
    if (lanes[thread].queue == NULL) {
        lanes[thread].queue = clCreateCommandQueue(context, device, 0, &status);
        require(status, "clCreateCommandQueue");
    }
    return lanes[thread].queue;
}

static void *create_array(size_t bytes)
{
    queue_of(0);
    return clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}

static void destroy_array(void *array, size_t bytes)
{
    (void)bytes;
    OPENCL(clReleaseMemObject(array));
}

static void write_array(void *array, size_t offset, const void *host, size_t bytes)
{
    OPENCL(clEnqueueWriteBuffer(queue_of(0), array, CL_FALSE, offset, bytes, host, 0, NULL, NULL));
    OPENCL(clFinish(queue_of(0)));
}

static void read_array(void *host, void *array, size_t offset, size_t bytes)
{
    OPENCL(clEnqueueReadBuffer(queue_of(0), array, CL_TRUE, offset, bytes, host, 0, NULL, NULL));
}

static const struct memory memory = {create_array, destroy_array, write_array, read_array};

static void release_kernel(void *kernel)
{
    OPENCL(clReleaseKernel(kernel));
}

static struct lane *start_lane(int thread, const char *kernel)
{
    static cl_program program;
    cl_int status;
    queue_of(thread);
    if (program == NULL) {
        const char *source = side_source_text("bench/kernels/bare.cl");
        program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
        require(status, "clCreateProgramWithSource");
        OPENCL(clBuildProgram(program, 1, &device, "-w", NULL, NULL));
    }
    lanes[thread].kernel = clCreateKernel(program, kernel, &status);
    require(status, kernel);
    side_defer(release_kernel, lanes[thread].kernel);
    return &lanes[thread];
}

static void set_array(const struct lane *lane, cl_uint index, cl_mem array)
{
    OPENCL(clSetKernelArg(lane->kernel, index, sizeof(cl_mem), &array));
}

static void set_number(const struct lane *lane, cl_uint index, cl_int number)
{
    OPENCL(clSetKernelArg(lane->kernel, index, sizeof number, &number));
}

static void launch(const struct lane *lane, size_t items)
{
    OPENCL(clEnqueueNDRangeKernel(lane->queue, lane->kernel, 1, NULL, &items,
                                  items == COUNTERS ? &items : NULL, 0, NULL, NULL));
}

static void start_count(void)
{
    for (int thread = 0; thread < job.threads; thread++) {
        const struct lane *lane = start_lane(thread, "count");
        set_array(lane, 0, counters[thread]);
        set_number(lane, 1, STEP);
    }
}

static void repeat_launch(long count)
{
    for (long i = 0; i < count; i++)
        launch(&lanes[side_thread], COUNTERS);
    OPENCL(clFinish(lanes[side_thread].queue));
}

static void repeat_blocking(long count)
{
    for (long i = 0; i < count; i++)
        repeat_launch(1);
}

static void start_regions(void)
{
    for (int thread = 0; thread < job.threads; thread++) {
        struct lane *lane = start_lane(thread, "region");
        lane->in = side_device_array((size_t)job.size * sizeof(uint32_t));
        lane->out = side_device_array((size_t)job.size * sizeof(uint32_t));
        set_array(lane, 0, lane->in);
        set_array(lane, 1, lane->out);
        set_number(lane, 2, STEP);
    }
}

static void repeat_regions(long count)
{
    const struct lane *lane = &lanes[side_thread];
    const size_t bytes = (size_t)job.size * sizeof(uint32_t);
    for (long i = 0; i < count; i++) {
        OPENCL(clEnqueueWriteBuffer(lane->queue, lane->in, CL_FALSE, 0, bytes,
                                    regions[side_thread].in, 0, NULL, NULL));
        launch(lane, (size_t)job.size);
        OPENCL(clEnqueueReadBuffer(lane->queue, lane->out, CL_TRUE, 0, bytes,
                                   regions[side_thread].out, 0, NULL, NULL));
        region_swap(&regions[side_thread]);
    }
}

static void repeat_upload(long count)
{
    for (long i = 0; i < count; i++)
        write_array(transfer.device, 0, transfer.host, transfer.bytes);
}

static void repeat_download(long count)
{
    for (long i = 0; i < count; i++)
        read_array(transfer.host, transfer.device, 0, transfer.bytes);
}

/* Each group stores its own largest change, and the host takes the largest of those. */
static struct {
    size_t items[2], group[2], groups;
    double *changes;
} shape;

static void start_sweep(void)
{
    struct lane *lane = start_lane(0, on_cpu ? "sweep_rows" : "sweep_tiles");
    const size_t n = (size_t)grid.n, rows = n > 1024 ? 16 : on_cpu ? 8 : 4;
    shape.group[0] = on_cpu ? 1 : GROUP;
    shape.group[1] = 1;
    shape.items[0] = on_cpu ? 1 : (n + GROUP - 1) / GROUP * GROUP;
    shape.items[1] = (n - 2 + rows - 1) / rows;
    shape.groups = shape.items[0] / shape.group[0] * shape.items[1];
    shape.changes = side_host_array(shape.groups * sizeof(double));
    lane->out = side_device_array(shape.groups * sizeof(double));
    set_number(lane, 2, (cl_int)n);
    set_number(lane, 3, (cl_int)rows);
    set_array(lane, 4, lane->out);
    if (!on_cpu)
        OPENCL(clSetKernelArg(lane->kernel, 5, GROUP * sizeof(double), NULL));
}

static void repeat_sweep(long count)
{
    const struct lane *lane = &lanes[side_thread];
    for (long i = 0; i < count; i++) {
        set_array(lane, 0, grid.u);
        set_array(lane, 1, grid.v);
        OPENCL(clEnqueueNDRangeKernel(lane->queue, lane->kernel, 2, NULL, shape.items, shape.group,
                                      0, NULL, NULL));
        read_array(shape.changes, lane->out, 0, shape.groups * sizeof(double));
        double change = 0;
        for (size_t group = 0; group < shape.groups; group++)
            change = shape.changes[group] > change ? shape.changes[group] : change;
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
    {"launch", &counting_problem, &memory, start_count, repeat_launch, NULL},
    {"blocking", &counting_problem, &memory, start_count, repeat_blocking, NULL},
    {"regions", &region_problem, &memory, start_regions, repeat_regions, NULL},
    {"upload", &upload_problem, &memory, NULL, repeat_upload, NULL},
    {"download", &download_problem, &memory, NULL, repeat_download, NULL},
    {"jacobi", &sweep_problem, &memory, start_sweep, repeat_sweep, NULL},
    {"loop", &converge_problem, &memory, start_sweep, repeat_loop, NULL},
    {0},
};
