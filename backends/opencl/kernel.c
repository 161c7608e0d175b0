/* Kernels and their launches.
 *
 * A cl_kernel's arguments are shared state, from setting them until the enqueue. So a kernel has a
 * row of seats, each with cl_kernels of its own, and a stream always takes the same seat. Streams
 * meet only when there are more of them than seats, and then only for the length of an enqueue.
 */
#include <stdio.h>
#include <string.h>

#include "backends/opencl/program.h"
#include "backends/opencl/stream.h"
#include "core/error.h"
#include "core/heap.h"

enum { SEATS = 64, MAX_ARGUMENT_BYTES = 4096, ENTRY_NAME_BYTES = SIGNATURE_NAME_BYTES + 32 };

enum entry { ENTRY_PLAIN, ENTRY_DISJOINT, ENTRIES };

struct seat {
    _Alignas(CACHE_LINE) pthread_mutex_t lock;
    cl_kernel entries[ENTRIES]; /* under the lock; made at first use */
};

struct backend_kernel {
    /* Constant. */
    cl_program program;
    struct shape shape;
    size_t block_bytes; /* of the first argument */
    int entry_count;
    char entry_names[ENTRIES][ENTRY_NAME_BYTES];

    struct seat reserve; /* full from the start, for a launch that cannot fill its own */
    struct seat seats[SEATS];
};

/* The first argument, as grid.h describes it. */
struct block {
    struct ferry_grid_ grid;
    uint64_t words[MAX_ARGUMENT_BYTES / 8];
};

static bool is_reduction(const struct parameter *parameter)
{
    return parameter->role >= ROLE_REDUCE_SUM;
}

/* With no `arguments`, every buffer is NULL and `block` stays as it is. */
static cl_int set_arguments(const backend_kernel *kernel, cl_kernel entry,
                            const struct signature *signature,
                            const struct backend_argument *arguments, cl_mem partials,
                            struct block *block)
{
    cl_int error = OPENCL_SUCCESS;
    cl_uint index = 1;
    uint64_t *word = block->words;
    for (uint32_t i = 0; i < signature->count && error == OPENCL_SUCCESS; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        const size_t words = opencl_words(parameter);
        if (parameter->role == ROLE_VALUE && arguments != NULL && words > 0) {
            word[words - 1] = 0;
            memcpy(word, arguments[i].value, parameter->bytes);
        } else if (parameter->role != ROLE_VALUE && parameter->role != ROLE_SHARED) {
            const struct backend_place place =
                arguments != NULL ? arguments[i].place : (struct backend_place){0};
            *word = place.offset;
            error = cl.SetKernelArg(entry, index++, sizeof(cl_mem), &place.memory);
            if (error == OPENCL_SUCCESS && is_reduction(parameter))
                error = cl.SetKernelArg(entry, index++, sizeof(cl_mem), &partials);
        }
        word += words;
    }
    return error != OPENCL_SUCCESS ? error : cl.SetKernelArg(entry, 0, kernel->block_bytes, block);
}

/* Returns a locked seat that has the entry. */
static struct seat *take_seat(backend_kernel *kernel, unsigned stream_number, enum entry entry)
{
    struct seat *seat = &kernel->seats[stream_number % SEATS];
    pthread_mutex_lock(&seat->lock);
    if (seat->entries[entry] == NULL)
        seat->entries[entry] = cl.CreateKernel(kernel->program, kernel->entry_names[entry], NULL);
    if (seat->entries[entry] != NULL)
        return seat;
    pthread_mutex_unlock(&seat->lock);
    pthread_mutex_lock(&kernel->reserve.lock);
    return &kernel->reserve;
}

ferry_status opencl_launch(backend_stream *stream, const struct backend_launch *launch)
{
    backend_kernel *kernel = launch->kernel;
    struct block block;
    size_t global[3];
    const size_t local[3] = {kernel->shape.lanes, 1, 1};
    opencl_lay_out(stream->device->root, &kernel->shape, launch, &block.grid, global);

    const enum entry which =
        launch->disjoint && kernel->entry_count > ENTRY_DISJOINT ? ENTRY_DISJOINT : ENTRY_PLAIN;
    struct seat *seat = take_seat(kernel, stream->number, which);
    cl_kernel entry = seat->entries[which];
    cl_event event = NULL;
    cl_int error = set_arguments(kernel, entry, launch->signature, launch->arguments,
                                 stream->partials, &block);
    if (error == OPENCL_SUCCESS)
        error = cl.EnqueueNDRangeKernel(
            stream->queue, entry, kernel->shape.is_stand_in ? launch->signature->dimensions : 3,
            NULL, global, local, 0, NULL, opencl_event_for(stream, &event));
    pthread_mutex_unlock(&seat->lock);
    return opencl_enqueued(stream, error, &event, "launch a kernel");
}

/* Runs each entry over nothing, which is the one sure test that a launch will be taken: NVIDIA's
 * driver understates the largest group. It also makes PoCL compile now. Its workers would do so at
 * the first launch, and crash if the process exits meanwhile and destroys LLVM under them. */
static cl_int rehearse(backend_device *device, backend_kernel *kernel,
                       const struct signature *signature)
{
    cl_int error;
    cl_command_queue queue = cl.CreateCommandQueue(device->context, device->id, 0, &error);
    if (error != OPENCL_SUCCESS)
        return error;
    struct block block = {.grid = {.extent_ = {0, 1, 1}, .width_ = 1, .depth_ = 1}};
    const size_t lanes = kernel->shape.lanes;
    const size_t sizes[] = {lanes, (OPENCL_SMALL_GRID / lanes + 1) * lanes};
    const int size_count = device->is_pocl && kernel->shape.is_stand_in ? 2 : 1;
    for (int i = 0; i < kernel->entry_count && error == OPENCL_SUCCESS; i++) {
        cl_kernel entry = kernel->reserve.entries[i];
        error = set_arguments(kernel, entry, signature, NULL, NULL, &block);
        for (int size = 0; size < size_count && error == OPENCL_SUCCESS; size++)
            error =
                cl.EnqueueNDRangeKernel(queue, entry, 1, NULL, &sizes[size], &lanes, 0, NULL, NULL);
    }
    const cl_int finished = cl.Finish(queue);
    cl.ReleaseCommandQueue(queue);
    return error != OPENCL_SUCCESS ? error : finished;
}

static ferry_status measure_arguments(const backend_device *device, backend_kernel *kernel,
                                      const struct signature *signature)
{
    size_t buffers = 0;
    kernel->block_bytes = sizeof(struct ferry_grid_);
    for (uint32_t i = 0; i < signature->count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        kernel->block_bytes += 8 * opencl_words(parameter);
        kernel->shape.reductions += is_reduction(parameter);
        buffers += parameter->role != ROLE_VALUE && parameter->role != ROLE_SHARED;
    }
    const size_t bytes =
        kernel->block_bytes + (buffers + kernel->shape.reductions) * sizeof(cl_mem);
    const size_t limit =
        device->argument_bytes < MAX_ARGUMENT_BYTES ? device->argument_bytes : MAX_ARGUMENT_BYTES;
    if (bytes > limit)
        return fail(FERRY_ERROR_LIMIT,
                    "%s: its arguments take %zu bytes, and OpenCL on %s takes at most %zu; pass "
                    "large structs in arrays",
                    signature->name, bytes, device->model, limit);
    return FERRY_OK;
}

static ferry_status create_entries(const backend_device *device, backend_kernel *kernel,
                                   const struct signature *signature)
{
    static const char *const endings[ENTRIES] = {"entry", "disjoint"};
    const bool has_one =
        kernel->shape.is_stand_in || signature->is_team || opencl_is_serial(device);
    kernel->entry_count = has_one ? 1 : ENTRIES;
    for (int i = 0; i < kernel->entry_count; i++) {
        char *name = kernel->entry_names[i];
        if (kernel->shape.is_stand_in)
            snprintf(name, ENTRY_NAME_BYTES, OPENCL_ADAPTER);
        else
            snprintf(name, ENTRY_NAME_BYTES, "ferry_kernel_%s_%s", signature->name, endings[i]);
        cl_int error;
        kernel->reserve.entries[i] = cl.CreateKernel(kernel->program, name, &error);
        TRY(opencl_check(error, "create a kernel"));
    }
    return FERRY_OK;
}

static ferry_status prepare(backend_device *device, backend_kernel *kernel,
                            const struct signature *signature)
{
    if (signature->is_team && signature->lanes == 0 && settings.lanes > device->info.max_lanes)
        return fail(FERRY_ERROR_LIMIT, "%s: FERRY_LANES is %d, and %s has at most %d lanes",
                    signature->name, settings.lanes, device->model, device->info.max_lanes);
    TRY(measure_arguments(device, kernel, signature));
    TRY(create_entries(device, kernel, signature));
    size_t group[3] = {0};
    TRY(opencl_check(cl.GetKernelWorkGroupInfo(kernel->reserve.entries[ENTRY_PLAIN], device->id,
                                               OPENCL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group,
                                               group, NULL),
                     "read a kernel's group size"));
    kernel->shape.lanes = group[0];

    const cl_int error = rehearse(device, kernel, signature);
    if (error == OPENCL_INVALID_WORK_GROUP_SIZE || error == OPENCL_OUT_OF_RESOURCES)
        return fail(FERRY_ERROR_LIMIT,
                    "%s: %s has too few registers or too little shared memory to run it in %zu "
                    "lanes; choose fewer with lanes(N), or smaller shared arrays",
                    signature->name, device->model, kernel->shape.lanes);
    return opencl_check(error, "run a kernel");
}

ferry_status opencl_kernel_make(backend_device *device, cl_program program, bool is_stand_in,
                                const struct signature *signature, backend_kernel **kernel)
{
    backend_kernel *made = heap_allocate(sizeof *made);
    if (made == NULL)
        return FERRY_ERROR_MEMORY;
    made->program = program;
    made->shape.is_stand_in = is_stand_in;
    pthread_mutex_init(&made->reserve.lock, NULL);
    for (int i = 0; i < SEATS; i++)
        pthread_mutex_init(&made->seats[i].lock, NULL);
    const ferry_status status = prepare(device, made, signature);
    if (status == FERRY_OK)
        *kernel = made;
    else
        opencl_kernel_destroy(made);
    return status;
}

static void clear_seat(struct seat *seat)
{
    for (int i = 0; i < ENTRIES; i++)
        if (seat->entries[i] != NULL)
            cl.ReleaseKernel(seat->entries[i]);
    pthread_mutex_destroy(&seat->lock);
}

void opencl_kernel_destroy(backend_kernel *kernel)
{
    clear_seat(&kernel->reserve);
    for (int i = 0; i < SEATS; i++)
        clear_seat(&kernel->seats[i]);
    free(kernel);
}
