/* The application's own CUDA streams and memory, on a machine with two GPUs. */
#include "backends/cuda/api.h"
#include "tests/fake/control.h"
#include "tests/support/test.h"

#define POINTER(name, version, parameters) cu_result(*name) parameters; /* NOLINT(bugprone-*) */
#define FIND(name, version, parameters) *(void **)&driver.name = dlsym(library, #name);

static struct {
    CU_REQUIRED_FUNCTIONS(POINTER)
} driver;

struct belongings {
    cu_stream stream;
    void *memory;
};

static struct belongings create_on(int gpu, size_t bytes)
{
    setenv("FAKE_CUDA_GPUS", "2", 1);
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    CU_REQUIRED_FUNCTIONS(FIND)
    cu_context context;
    cu_pointer pointer;
    struct belongings made;
    ASSERT(driver.cuDevicePrimaryCtxRetain(&context, gpu) == CUDA_SUCCESS);
    ASSERT(driver.cuCtxPushCurrent(context) == CUDA_SUCCESS);
    ASSERT(driver.cuStreamCreate(&made.stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS);
    ASSERT(driver.cuMemAlloc(&pointer, bytes) == CUDA_SUCCESS);
    memcpy(&made.memory, &pointer, sizeof made.memory);
    return made;
}

/* The other GPU's context is current throughout, and stays so. */
TEST_ALONE(the_owners_work_follows_ferrys_in_a_wrapped_stream)
{
    const int32_t word = 7;
    const struct belongings own = create_on(0, sizeof word);
    create_on(1, sizeof word);
    cu_context before;
    cu_context after;
    ferry_queue *queue;
    ferry_buffer *buffer;
    double seconds = 0;
    driver.cuCtxGetCurrent(&before);
    ASSERT_OK(ferry_queue_wrap(NULL, own.stream, &queue));
    ASSERT_OK(ferry_buffer_wrap(NULL, own.memory, sizeof word, &buffer));
    ASSERT_OK(ferry_copy(queue, FERRY_BUFFER(buffer, int32_t, 0, 1), FERRY_ARRAY(&word, 1)));
    ASSERT(driver.cuStreamSynchronize(own.stream) == CUDA_SUCCESS);
    ASSERT(*(const int32_t *)own.memory == word); /* a fake GPU's memory is the host's */
    ASSERT_OK(ferry_timestamp(queue, &seconds));
    ASSERT_OK(ferry_queue_wait(queue));
    ASSERT(seconds > 0);
    ferry_buffer_release(buffer);
    ferry_queue_release(queue);

    /* The next queue takes over the record, and must leave the owner's stream alone. */
    ASSERT(driver.cuStreamDestroy(own.stream) == CUDA_SUCCESS);
    ASSERT_OK(ferry_queue_create(NULL, &queue));
    ASSERT_OK(ferry_timestamp(queue, &seconds));
    ASSERT_OK(ferry_queue_wait(queue));
    driver.cuCtxGetCurrent(&after);
    ASSERT(after == before);
}

TEST_ALONE(what_belongs_to_another_gpu_or_to_none_is_refused)
{
    const struct belongings other = create_on(1, 64);
    const struct belongings own = create_on(0, 64);
    ferry_queue *queue;
    ferry_buffer *buffer;
    ferry_device *part;
    char host[64];
    ASSERT_FAILS(ferry_queue_wrap(NULL, other.stream, &queue), FERRY_ERROR_ARGUMENT, "cuda:0");
    ASSERT_FAILS(ferry_queue_wrap(NULL, host, &queue), FERRY_ERROR_ARGUMENT, "stream");
    ASSERT_OK(ferry_device_split(NULL, 1, &part));
    ASSERT_FAILS(ferry_queue_wrap(part, own.stream, &queue), FERRY_ERROR_ARGUMENT, "partition");
    ASSERT_FAILS(ferry_buffer_wrap(NULL, other.memory, 64, &buffer), FERRY_ERROR_ARGUMENT,
                 "cuda:1");
    ASSERT_FAILS(ferry_buffer_wrap(NULL, host, 64, &buffer), FERRY_ERROR_ARGUMENT, "host");
    ASSERT_FAILS(ferry_buffer_wrap(NULL, own.memory, 65, &buffer), FERRY_ERROR_ARGUMENT,
                 "after 64");
}
