/* Kernels that call back into the test. */
#include "tests/cpu/hook.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static const char source[] =
    FERRY_SOURCE(FERRY_KERNEL(hook, index(i), value(uint64_t, function), value(uint64_t, context)) {
        ((void (*)(int64_t, void *))function)(i, (void *)context);
    });

static ferry_kernel *kernel;

static void build(void)
{
    ferry_program *program;
    ASSERT_OK(ferry_program_create(source, NULL, &program));
    ASSERT_OK(ferry_program_kernel(program, "hook", &kernel));
}

void hook_launch(ferry_queue *queue, int64_t count, hook_function function, void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel, ferry_range1(0, count), (uint64_t)(uintptr_t)function,
                           (uint64_t)(uintptr_t)context));
}

void hook_pause(int *rounds)
{
    ASSERT_THAT(++*rounds < (int)test_seconds() * 250, "what the test waits for never happened");
    usleep(1000);
}

void hook_await(const atomic_int *value, int least)
{
    for (int rounds = 0; *value < least;)
        hook_pause(&rounds);
}

void hook_trap(int64_t index, void *trap)
{
    (void)index;
    struct trap *self = trap;
    self->caught++;
    hook_await(&self->is_open, 1);
}

struct meeting {
    struct trap trap;
    cpu_set_t *masks;
};

static void meet(int64_t index, void *context)
{
    struct meeting *meeting = context;
    meeting->masks[index] = own_mask();
    ASSERT(CPU_ISSET((size_t)sched_getcpu(), &meeting->masks[index]));
    hook_trap(index, &meeting->trap);
}

cpu_set_t *hook_meet(ferry_device *device, int threads)
{
    struct meeting meeting = {.masks = calloc((size_t)threads, sizeof(cpu_set_t))};
    ASSERT(meeting.masks != NULL);
    ferry_queue *queue;
    ASSERT_OK(ferry_queue_create(device, &queue));
    hook_launch(queue, threads, meet, &meeting);
    hook_await(&meeting.trap.caught, threads);
    meeting.trap.is_open = 1;
    ASSERT_OK(ferry_queue_wait(queue));
    ferry_queue_release(queue);
    return meeting.masks;
}

const ferry_device_info *info_of(ferry_device *device)
{
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(device, &info));
    return info;
}

cpu_set_t cpus_of(ferry_device *device)
{
    const ferry_device_info *info = info_of(device);
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (int i = 0; i < info->cpu_count; i++)
        CPU_SET((size_t)info->cpus[i], &cpus);
    return cpus;
}

cpu_set_t own_mask(void)
{
    cpu_set_t mask;
    ASSERT(sched_getaffinity(0, sizeof mask, &mask) == 0);
    return mask;
}

void need_two_processors(void)
{
    const cpu_set_t mask = own_mask();
    if (CPU_COUNT(&mask) < 2)
        test_skip("this needs two processors");
}
