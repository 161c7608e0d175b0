/* Programs: their options, the limits of a signature, and building from many threads. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "tests/language/support.h"
#include "tests/support/gate.h"

static const char answer_source[] = "#define VALUE 4\n" ANSWER_KERNEL;

/* A kernel that sums `count - 1` values into its last parameter. */
static const char *with_parameters(int count)
{
    static char source[4096];
    FILE *text = fmemopen(source, sizeof source, "w");
    ASSERT(text != NULL);
    fputs("FERRY_KERNEL(wide, index(i), lanes(1)", text);
    for (int i = 1; i < count; i++)
        fprintf(text, ", value(int, p%d)", i);
    fputs(", out(int, sum)) { *sum = 0", text);
    for (int i = 1; i < count; i++)
        fprintf(text, " + p%d * %d", i, i);
    fputs("; }", text);
    ASSERT(fclose(text) == 0);
    return source;
}

TEST(a_kernel_takes_32_parameters)
{
    ferry_program *program = program_of(with_parameters(32), NULL);
    ferry_kernel *wide;
    ferry_arg arguments[32];
    int sum[1];
    for (int i = 0; i < 31; i++)
        arguments[i] = FERRY_ARG(i + 1);
    arguments[31] = FERRY_ARG(ALL(sum));
    ASSERT_OK(ferry_program_kernel(program, "wide", &wide));
    ASSERT_OK(ferry_launch(FERRY_SYNC, wide, ferry_range1(0, 1), arguments, 32));
    ck_assert_int_eq(*sum, 31 * 32 * 63 / 6);
    ferry_program_release(program);
}

TEST_EACH(more_parameters_are_refused_with_the_limit, 2)
{
    ASSERT_FAILS(try_kernel(with_parameters(variant == 0 ? 33 : 80), NULL, "wide"),
                 FERRY_ERROR_COMPILE, "at most 32 parameters");
}

static const struct {
    const char *source;
    const char *cause;
} malformed[] = {
    {"FERRY_KERNEL(k, out(int, x)) {}", "index(...)"},
    {"FERRY_KERNEL(k, index(a, b, c, d)) {}", "1 to 3"},
    {"FERRY_KERNEL(k, index(i), shared(int, s, 4)) {}", "only a FERRY_TEAM_KERNEL"},
    {"FERRY_TEAM_KERNEL(k, index(i), shared(int, s, 0)) {}", "from 1 to"},
    {"FERRY_KERNEL(k, index(i), reduce_sum(int8_t, s)) {}", "a reduction is over"},
    {"FERRY_KERNEL(k, index(i), input(int, x)) {}", "input"},
    {"FERRY_KERNEL(k, index(i), in(int, x)) { x[i] = 1; }", "error"},
    {"FERRY_KERNEL(k, index(i), out(int, x)) { x[i] = undeclared(1); }", "undeclared"},
    {"FERRY_KERNEL(k, index(i), value(int, "
     "a123456789b123456789c123456789d123456789e123456789f123456789g123)) {}",
     "63 characters"},
};

TEST_EACH(a_malformed_kernel_is_refused_with_the_cause, COUNT_OF(malformed))
{
    ASSERT_FAILS(try_kernel(malformed[variant].source, NULL, "k"), FERRY_ERROR_COMPILE,
                 malformed[variant].cause);
}

TEST(shared_bytes_and_lanes_past_the_devices_are_refused_with_the_limit)
{
    char source[512];
    char bytes[32];
    char lanes[32];
    snprintf(bytes, sizeof bytes, "%zu", device_info()->shared_bytes);
    snprintf(lanes, sizeof lanes, "%d", device_info()->max_lanes);
    snprintf(source, sizeof source,
             "FERRY_TEAM_KERNEL(big, index(t), shared(int8_t, a, %s), shared(int8_t, b, 1)) {}\n"
             "FERRY_TEAM_KERNEL(wide, index(t), lanes(%s + 1)) {}\n%s",
             bytes, lanes, answer_source);
    ferry_program *program = program_of(source, NULL);
    ferry_kernel *kernel;
    ASSERT_FAILS(ferry_program_kernel(program, "big", &kernel), FERRY_ERROR_LIMIT, "big", "shared",
                 bytes);
    ASSERT_FAILS(ferry_program_kernel(program, "wide", &kernel), FERRY_ERROR_LIMIT, "wide", "lanes",
                 lanes);
    ck_assert_int_eq(answer_of(program), 4);
}

TEST(a_team_may_fill_the_devices_shared_bytes)
{
    static const char source[] =
        "FERRY_TEAM_KERNEL(answer, index(t), out(int, x), shared(int, all, COUNT)) {"
        "FERRY_FOR_LANES(k, COUNT) all[k] = k; FERRY_ONE_LANE *x = all[COUNT - 1]; }";
    const int count = (int)(device_info()->shared_bytes / sizeof(int));
    char define[32];
    snprintf(define, sizeof define, "COUNT=%d", count);
    const ferry_program_options options = {.defines = (const char *[]){define, NULL}};
    ck_assert_int_eq(answer_of(program_of(source, &options)), count - 1);
}

TEST(an_unknown_name_lists_the_kernels)
{
    const ferry_program_options options = {.name = "two.fk"};
    ASSERT_FAILS(
        try_kernel("FERRY_KERNEL(b, index(i)) {} FERRY_KERNEL(a, index(i)) {}", &options, "c"),
        FERRY_ERROR_NOT_FOUND, "two.fk", "\"c\"", "a, b");
    ASSERT_FAILS(try_kernel("", NULL, "c"), FERRY_ERROR_NOT_FOUND, "none");
}

TEST(null_arguments_are_refused)
{
    ferry_program *program = program_of(answer_source, NULL);
    ferry_kernel *kernel;
    ASSERT_FAILS(ferry_program_create(NULL, NULL, &program), FERRY_ERROR_ARGUMENT, "source");
    ASSERT_FAILS(ferry_program_create("", NULL, NULL), FERRY_ERROR_ARGUMENT, "program");
    ASSERT_FAILS(ferry_program_load(NULL, NULL, &program), FERRY_ERROR_ARGUMENT, "path");
    ASSERT_FAILS(ferry_program_kernel(NULL, "answer", &kernel), FERRY_ERROR_ARGUMENT, "program");
    ASSERT_FAILS(ferry_program_kernel(program, NULL, &kernel), FERRY_ERROR_ARGUMENT, "name");
    ASSERT_FAILS(ferry_program_kernel(program, "answer", NULL), FERRY_ERROR_ARGUMENT, "kernel");
    ferry_program_release(NULL);
    ferry_program_release(program);
}

TEST(options_of_a_later_version_work_while_its_fields_are_zero)
{
    struct {
        ferry_program_options known;
        uint64_t later;
    } options = {.known.size = sizeof options};
    ASSERT_OK(try_kernel(answer_source, &options.known, "answer"));
    options.later = 1;
    ASSERT_FAILS(try_kernel(answer_source, &options.known, "answer"), FERRY_ERROR_UNSUPPORTED,
                 "later library");
    options.known.size = 0;
    ASSERT_OK(try_kernel(answer_source, &options.known, "answer"));
    options.known.size = 3;
    ASSERT_FAILS(try_kernel(answer_source, &options.known, "answer"), FERRY_ERROR_ARGUMENT, "size");
}

static void *find_answer(void *program)
{
    ferry_kernel *kernel;
    ASSERT_OK(ferry_program_kernel(program, "answer", &kernel));
    return kernel;
}

TEST(threads_that_ask_at_once_get_one_kernel)
{
    ferry_program *program = program_of(answer_source, NULL);
    pthread_t threads[8];
    void *kernels[8];
    for (size_t i = 0; i < 8; i++)
        ASSERT(pthread_create(&threads[i], NULL, find_answer, program) == 0);
    for (size_t i = 0; i < 8; i++)
        ASSERT(pthread_join(threads[i], &kernels[i]) == 0 && kernels[i] == kernels[0]);
    ck_assert_int_eq(answer_of(program), 4);
}

TEST(programs_with_the_same_kernel_name_stay_apart)
{
    ferry_program *first = program_of(answer_source, NULL);
    find_answer(first);
    expect_answer(5);
    expect_answer(6);
    ck_assert_int_eq(answer_of(first), 4);
}

TEST(queued_work_keeps_a_released_program)
{
    ferry_program *program = program_of(answer_source, NULL);
    ferry_kernel *kernel = find_answer(program);
    int answer[1] = {0};
    struct gate *gate = gate_close(FERRY_ASYNC, HOST_GATE);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel, ferry_range1(0, 1), ALL(answer)));
    ferry_program_release(program);
    ASSERT_OK(try_kernel("FERRY_KERNEL(other, index(i)) {}", NULL, "other"));
    gate_open(gate);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ck_assert_int_eq(*answer, 4);
}

TEST(a_kernel_is_built_for_another_device_at_its_first_launch_there)
{
    ferry_program *program = program_of(answer_source, NULL);
    ferry_kernel *kernel = find_answer(program);
    ferry_device *cpu;
    ferry_queue *queue;
    int answer[1] = {0};
    ASSERT_OK(ferry_device_find("cpu", &cpu));
    ASSERT_OK(ferry_queue_create(cpu, &queue));
    ASSERT_OK(FERRY_LAUNCH(queue, kernel, ferry_range1(0, 1), ALL(answer)));
    ASSERT_OK(ferry_queue_wait(queue));
    ferry_queue_release(queue);
    ck_assert_int_eq(*answer, answer_of(program));
}

/* The kernel gives up after some seconds: a GPU's load crosses the link, and takes far longer. */
TEST(a_running_kernel_and_the_host_see_each_others_flags)
{
    static const char source[] =
        "FERRY_KERNEL(greet, index(i), inout(int, flags), value(int64_t, tries)) {"
        "    ferry_atomic_store(flags, 1);"
        "    while (tries > 0 && ferry_atomic_load(flags + 1) == 0) tries--;"
        "    ferry_atomic_store(flags + 2, tries > 0); }";
    if (!device_info()->has_in_place)
        test_skip("the device cannot use pinned memory in place");
    void *pinned;
    ASSERT_OK(ferry_pinned_create(NULL, 3 * sizeof(int), &pinned));
    int *flags = memset(pinned, 0, 3 * sizeof(int));
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel_of(source, "greet"), ferry_range1(0, 1),
                           ferry_in_place(FERRY_ARRAY(flags, 3)),
                           INT64_C(1) << (device_info()->is_gpu ? 23 : 35)));
    while (__atomic_load_n(flags, __ATOMIC_ACQUIRE) == 0)
        sched_yield();
    __atomic_store_n(flags + 1, 1, __ATOMIC_RELEASE);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ck_assert_int_eq(flags[2], 1);
    ferry_pinned_release(pinned);
}
