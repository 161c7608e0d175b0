/* Blocking regions, which go as graphs once they keep coming. */
#include <ferry/private.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "backends/cuda/objects.h"
#include "core/api/defaults.h"
#include "core/base/clock.h"
#include "core/program/program.h"
#include "core/queue/queue.h"
#include "tests/cuda/common.h"
#include "tests/fake/control.h"

enum { WORDS = 256, ROUNDS = 100 };

static const char portable[] =
    "FERRY_KERNEL(mix, index(i), value(uint64_t, x), inout(uint64_t, a)) {}";
static const char source[] = "__global__ void mix(unsigned long x, unsigned long *a) {\n"
                             "    a[blockIdx.x] = 3 * a[blockIdx.x] + x;\n"
                             "}\n";

/* A stand-in serves as a compiler's region. Its words are pinned, so the host sees them at once. */
struct mixer {
    ferry_program *program;
    ferry_device *device;
    struct ferry_function function;
    unsigned shared_bytes;
    bool prints;
    unsigned waits_until_brisk; /* for each region of mix_as_told */
    unsigned blocks;            /* likewise */
    uint64_t *words;
    uint64_t wanted[WORDS];
};

static struct mixer open_mixer(void)
{
    const ferry_stand_in stand_in = {"mix", NULL, source, FERRY_CUDA_C};
    const ferry_program_options options = {.stand_ins = &stand_in, .stand_in_count = 1};
    struct mixer mixer = {0};
    ferry_kernel *kernel;
    struct kernel_build *build;
    ASSERT_OK(ferry_device_current(&mixer.device));
    ASSERT_OK(ferry_program_create(portable, &options, &mixer.program));
    ASSERT_OK(ferry_program_kernel(mixer.program, "mix", &kernel));
    ASSERT_OK(ferry_pinned_create(NULL, sizeof mixer.wanted, (void **)&mixer.words));
    memset(mixer.words, 0, sizeof mixer.wanted);
    ASSERT_OK(kernel_build_for(kernel, mixer.device, &build));
    mixer.function.handle = ((struct cuda_kernel *)build->handle)->entries[FERRY_ENTRY_GENERAL_];
    return mixer;
}

static void close_mixer(const struct mixer *mixer)
{
    ferry_pinned_release(mixer->words);
    ferry_program_release(mixer->program);
}

static ferry_status run_region(struct mixer *mixer, uintptr_t x, unsigned blocks)
{
    void *arguments[] = {(void *)x, mixer->words}; /* NOLINT(performance-no-int-to-ptr) */
    const struct ferry_region region = {.function = &mixer->function,
                                        .blocks = blocks,
                                        .threads = 1,
                                        .shared_bytes = mixer->shared_bytes,
                                        .prints = mixer->prints,
                                        .arguments = arguments,
                                        .argument_count = 2};
    return ferry_private_construct(&(struct ferry_construct){
        .kind = FERRY_REGION, .device = mixer->device, .name = "mix", .region = &region});
}

static void mix(struct mixer *mixer, uintptr_t x, unsigned blocks)
{
    ASSERT_OK(run_region(mixer, x, blocks));
    for (unsigned i = 0; i < blocks; i++)
        mixer->wanted[i] = 3 * mixer->wanted[i] + x;
    ASSERT(memcmp(mixer->words, mixer->wanted, sizeof mixer->wanted) == 0);
}

/* Only the fake driver counts them. */
static long graphs(void)
{
    return fake_control_find() != NULL ? fake_control_find()->handles[FAKE_GRAPH] : 0;
}

TEST(a_lone_threads_regions_have_ended_when_they_return)
{
    for (int load = 0; load < 2; load++) {
        struct mixer mixer = open_mixer();
        const long before = graphs();
        int count = 0;
        for (unsigned round = 0; round < ROUNDS; round++) {
            mix(&mixer, round / 2, round % 3 == 0 ? WORDS : 1 + round % 7);
            if (round % 10 == 9) /* it signals in the other way */
                ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, common_kernel("add"), ferry_range1(0, 1),
                                       FERRY_ARRAY(&count, 1), 1));
        }
        ASSERT(count == ROUNDS / 10);
        ASSERT(fake_control_find() == NULL || graphs() > before);
        close_mixer(&mixer);
    }
}

static struct cuda_stream *own_stream(void)
{
    ferry_queue *queue;
    ASSERT_OK(queue_resolve(FERRY_SYNC, __func__, &queue));
    return cuda_stream_of(queue->stream);
}

/* How long a wait takes is not the test's to choose, so it sets the count itself. */
static void mix_as_told(struct mixer *mixer, uintptr_t x)
{
    own_stream()->waits_until_brisk = mixer->waits_until_brisk;
    mix(mixer, x, mixer->blocks);
}

static pthread_barrier_t turn;

static void *mix_second(void *mixer)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&turn);
        mix_as_told(mixer, round);
        pthread_barrier_wait(&turn);
    }
    return NULL;
}

static void take_turns(struct mixer *mixer)
{
    pthread_t other;
    pthread_barrier_init(&turn, NULL, 2);
    ASSERT(pthread_create(&other, NULL, mix_second, mixer) == 0);
    for (unsigned round = 0; round < ROUNDS; round++) {
        mix_as_told(mixer, round);
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
    }
    pthread_join(other, NULL);
    pthread_barrier_destroy(&turn);
}

static void go_alone(struct mixer *mixer)
{
    for (unsigned round = 0; round < ROUNDS; round++)
        mix(mixer, round, WORDS);
}

TEST_ALONE(threads_signal_by_kernel_only_while_the_gpu_has_room)
{
    struct mixer mixer = open_mixer();
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(mixer.device, &info));
    if (info->cores >= WORDS)
        test_skip("no region of this test fills the GPU");
    mixer.blocks = (unsigned)info->cores + 1;
    take_turns(&mixer);
    ASSERT(own_stream()->ending == ENDING_SIGNAL);
    mixer.blocks--;
    mixer.waits_until_brisk = 1;
    take_turns(&mixer);
    ASSERT(own_stream()->ending == ENDING_SIGNAL && own_stream()->chains_with_kernel == NULL);
    ASSERT(graphs() == 0);
    mixer.waits_until_brisk = 0;
    take_turns(&mixer);
    ASSERT(own_stream()->ending == ENDING_CHAIN && own_stream()->chains_with_kernel != NULL);
    ASSERT(*own_stream()->workspace->is_done == 1);
    close_mixer(&mixer);
}

/* The fake driver refuses the first write node, and the regions must be right all the same. */
TEST_ALONE(a_write_node_is_for_a_thread_that_is_alone)
{
    struct fake_control *fake = fake_control_find();
    if (fake == NULL)
        test_skip("it needs the fake driver");
    struct mixer mixer = open_mixer();
    mixer.blocks = 1;
    fake->failing_function = "cuGraphAddBatchMemOpNode";
    take_turns(&mixer);
    ASSERT(fake->failing_function != NULL);
    go_alone(&mixer);
    ASSERT(fake->failing_function == NULL && own_stream()->ending == ENDING_CHAIN);
    close_mixer(&mixer);
}

TEST_ALONE(a_driver_without_write_nodes_signals_by_kernel)
{
    setenv("FAKE_LACKS", "cuGraphAddBatchMemOpNode", 1);
    if (fake_control_find() == NULL)
        test_skip("it needs the fake driver");
    struct mixer mixer = open_mixer();
    mixer.blocks = 1;
    for (unsigned round = 0; round < ROUNDS; round++)
        mix_as_told(&mixer, round);
    ASSERT(own_stream()->ending == ENDING_CHAIN && own_stream()->chains_with_write == NULL);
    close_mixer(&mixer);
}

TEST_ALONE(no_chain_is_sent_while_an_earlier_one_has_yet_to_signal)
{
    struct mixer mixer = open_mixer();
    go_alone(&mixer);
    *own_stream()->workspace->is_done = 0;
    mix(&mixer, 1, WORDS);
    ASSERT(own_stream()->ending == ENDING_SIGNAL);
    close_mixer(&mixer);
}

TEST_ALONE(a_fault_before_the_signalling_kernel_names_its_region)
{
    if (fake_control_find() == NULL)
        test_skip("it needs the fake driver");
    struct mixer mixer = open_mixer();
    mixer.blocks = 1;
    take_turns(&mixer);
    own_stream()->waits_until_brisk = 0;
    fake_control_find()->faults = true;
    ASSERT_FAILS(run_region(&mixer, 1, 1), FERRY_ERROR_LOST, "mix");
}

static void *signal_late(void *word)
{
    nanosleep(&(struct timespec){.tv_nsec = 300000}, NULL);
    __atomic_store_n((unsigned *)word, 1, __ATOMIC_RELEASE);
    return NULL;
}

TEST_ALONE(only_brief_waits_make_a_stream_brisk)
{
    struct cuda_stream *stream = own_stream();
    unsigned *is_done = stream->workspace->is_done;
    ASSERT_OK(cuda_stream_wait((backend_stream *)stream)); /* in the driver */
    const unsigned waits = stream->waits_until_brisk;
    ASSERT(waits > 1);
    stream->ending = ENDING_CHAIN;
    for (unsigned left = waits; left-- > 0;) {
        ASSERT_OK(cuda_stream_wait((backend_stream *)stream));
        ASSERT(stream->waits_until_brisk == left);
    }
    /* One try may not do. A wait that begins late is brief, and one of 1 ms goes to the driver. */
    for (int tries = 0; tries < 50 * ROUNDS && stream->waits_until_brisk == 0; tries++) {
        pthread_t other;
        *is_done = 0;
        ASSERT(pthread_create(&other, NULL, signal_late, is_done) == 0);
        const int64_t start = clock_now();
        ASSERT_OK(cuda_stream_wait((backend_stream *)stream));
        if (clock_now() - start >= 1000000)
            stream->waits_until_brisk = 0;
        pthread_join(other, NULL);
    }
    ASSERT(stream->waits_until_brisk == waits);
}

TEST_ALONE(regions_that_come_a_few_times_share_one_graph)
{
    if (fake_control_find() == NULL)
        test_skip("it needs the fake driver");
    struct mixer mixer = open_mixer();
    go_alone(&mixer);
    const long before = graphs();
    for (unsigned round = 0; round < ROUNDS; round++)
        mix(&mixer, round, 1 + round % 10);
    ASSERT(graphs() == before);
    for (unsigned round = 0; round < 2 * ROUNDS; round++)
        mix(&mixer, round, 1 + round % 2);
    ASSERT(graphs() > before);
    close_mixer(&mixer);
}

/* Only the driver's own wait writes a kernel's output. */
TEST_ALONE(a_region_that_prints_takes_no_graph)
{
    if (fake_control_find() == NULL)
        test_skip("it needs the fake driver");
    struct mixer mixer = open_mixer();
    mixer.prints = true;
    go_alone(&mixer);
    ASSERT(graphs() == 0);
    close_mixer(&mixer);
}

TEST_ALONE(a_region_with_too_much_shared_memory_fails_though_it_has_a_graph)
{
    struct mixer mixer = open_mixer();
    go_alone(&mixer);
    mixer.shared_bytes = 1 << 20;
    ASSERT_FAILS(run_region(&mixer, 1, WORDS), FERRY_ERROR_LOST, "launch a kernel");
}

TEST_ALONE(a_graph_that_the_driver_refuses_is_called_a_kernel)
{
    if (fake_control_find() == NULL)
        test_skip("it needs the fake driver");
    struct mixer mixer = open_mixer();
    go_alone(&mixer);
    fake_control_find()->failing_function = "cuGraphLaunch";
    ASSERT_FAILS(run_region(&mixer, 1, WORDS), FERRY_ERROR_LOST, "launch a kernel");
}

TEST_ALONE(a_parts_regions_are_launched_plainly)
{
    ferry_device *parts[2];
    const ferry_status status = ferry_device_split(NULL, 2, parts);
    if (status == FERRY_ERROR_UNSUPPORTED)
        test_skip(ferry_error_message());
    ASSERT_OK(status);
    ASSERT_OK(ferry_device_use(parts[1]));
    struct mixer mixer = open_mixer();
    go_alone(&mixer);
    ASSERT(own_stream()->ending == ENDING_SIGNAL);
    close_mixer(&mixer);
    ASSERT_OK(ferry_device_use(NULL));
    ferry_device_release(parts[0]);
    ferry_device_release(parts[1]);
}

/* Each load ends with an unload, which destroys the other threads' graphs too. */
static void *mix_beside_others(void *index)
{
    for (int load = 0; load <= *(const int *)index; load++) {
        struct mixer mixer = open_mixer();
        for (unsigned round = 0; round < ROUNDS; round++) {
            mixer.blocks = round % 3 == 0 ? WORDS : 1 + round % 7;
            mix_as_told(&mixer, round / 2);
        }
        close_mixer(&mixer);
    }
    return NULL;
}

TEST(the_regions_of_several_threads_have_ended_when_they_return)
{
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    int indices[THREADS];
    for (int i = 0; i < THREADS; i++) {
        indices[i] = i;
        ASSERT(pthread_create(&threads[i], NULL, mix_beside_others, &indices[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
