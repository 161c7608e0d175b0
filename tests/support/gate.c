/* Gates. A device gate is a spinning kernel on CUDA, a barrier on a user event on OpenCL, where a
 * spinning kernel would starve PoCL's other queues, and a native call that blocks on the CPU. */
#include "tests/support/gate.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/support/test.h"

/* A turn reads host memory over the link, which takes about a microsecond. The fake GPU has
 * no link. */
enum { TURNS_PER_SECOND = 1000000, FAKE_SPEED = 4000 };

enum { CL_QUEUE_CONTEXT = 0x1090, CL_COMPLETE = 0 };

struct gate {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    bool is_open;     /* under the lock */
    void *user_event; /* under the lock */
    atomic_int *flag; /* pinned; the spinning kernel reads it */
    atomic_int users; /* the test, and a call that has yet to return */
    pthread_t watchdog;
};

static const char spin_source[] =
    FERRY_SOURCE(FERRY_KERNEL(spin, index(i), in(int32_t, flag), value(int64_t, limit)) {
        for (int64_t turn = i; turn < limit && *(const volatile int32_t *)flag == 0; turn++)
            continue;
    });

static ferry_program *spin_program;

static struct {
    int32_t (*get_queue_info)(void *, uint32_t, size_t, void *, size_t *);
    void *(*create_user_event)(void *, int32_t *);
    int32_t (*enqueue_barrier)(void *, uint32_t, void *const *, void **);
    int32_t (*set_user_event)(void *, int32_t);
    int32_t (*release_event)(void *);
} opencl;

static bool backend_is(const char *name)
{
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(NULL, &info));
    return strcmp(info->backend, name) == 0;
}

static void load_opencl(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    ASSERT_THAT(loader != NULL, "%s", dlerror());
    *(void **)&opencl.get_queue_info = dlsym(loader, "clGetCommandQueueInfo");
    *(void **)&opencl.create_user_event = dlsym(loader, "clCreateUserEvent");
    *(void **)&opencl.enqueue_barrier = dlsym(loader, "clEnqueueBarrierWithWaitList");
    *(void **)&opencl.set_user_event = dlsym(loader, "clSetUserEventStatus");
    *(void **)&opencl.release_event = dlsym(loader, "clReleaseEvent");
}

static void create_spin_program(void)
{
    ASSERT_OK(ferry_program_create(spin_source, NULL, &spin_program));
}

static ferry_kernel *spin_kernel(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_spin_program);
    ferry_kernel *kernel;
    ASSERT_OK(ferry_program_kernel(spin_program, "spin", &kernel));
    return kernel;
}

void gate_prepare(void)
{
    if (backend_is("cuda"))
        spin_kernel();
}

static void leave(struct gate *gate)
{
    if (atomic_fetch_sub(&gate->users, 1) > 1)
        return;
    pthread_cond_destroy(&gate->opened);
    pthread_mutex_destroy(&gate->lock);
    free(gate);
}

static unsigned gate_seconds(void)
{
    return (test_seconds() + 3) / 4;
}

static void *watch(void *context)
{
    struct gate *gate = context;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += gate_seconds();
    pthread_mutex_lock(&gate->lock);
    while (!gate->is_open) {
        const int late = pthread_cond_timedwait(&gate->opened, &gate->lock, &deadline);
        ASSERT_THAT(late == 0 || gate->is_open,
                    "a gate stayed closed for %u s: the test is waiting for work behind it",
                    gate_seconds());
    }
    pthread_mutex_unlock(&gate->lock);
    return NULL;
}

static int block(void *context)
{
    struct gate *gate = context;
    pthread_mutex_lock(&gate->lock);
    while (!gate->is_open)
        pthread_cond_wait(&gate->opened, &gate->lock);
    pthread_mutex_unlock(&gate->lock);
    leave(gate);
    return 0;
}

static int block_natively(const ferry_native *native, void *context)
{
    (void)native;
    return block(context);
}

static int enqueue_barrier(const ferry_native *native, void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_opencl);
    struct gate *gate = context;
    pthread_mutex_lock(&gate->lock);
    if (!gate->is_open) {
        void *owner;
        ASSERT(opencl.get_queue_info(native->stream, CL_QUEUE_CONTEXT, sizeof owner, (void *)&owner,
                                     NULL) == 0);
        gate->user_event = opencl.create_user_event(owner, NULL);
        ASSERT(opencl.enqueue_barrier(native->stream, 1, &gate->user_event, NULL) == 0);
    }
    pthread_mutex_unlock(&gate->lock);
    leave(gate);
    return 0;
}

static void launch_spin(ferry_queue *queue, struct gate *gate)
{
    void *flag;
    ASSERT_OK(ferry_pinned_create(NULL, sizeof(int32_t), &flag));
    gate->flag = flag;
    *gate->flag = 0;
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(NULL, &info));
    const int speed = strstr(info->model, "Fake") != NULL ? FAKE_SPEED : 1;
    ASSERT_OK(FERRY_LAUNCH(queue, spin_kernel(), ferry_range1(0, 1),
                           ferry_in_place(FERRY_ARRAY((const int32_t *)flag, 1)),
                           (int64_t)test_seconds() * TURNS_PER_SECOND * speed));
    leave(gate);
}

struct gate *gate_close(ferry_queue *queue, int kind)
{
    struct gate *gate = calloc(1, sizeof *gate);
    ASSERT(gate != NULL);
    pthread_mutex_init(&gate->lock, NULL);
    pthread_cond_init(&gate->opened, NULL);
    gate->users = 2;
    if (kind == DEVICE_GATE)
        gate_prepare();
    ASSERT(pthread_create(&gate->watchdog, NULL, watch, gate) == 0);
    if (kind == HOST_GATE)
        ASSERT_OK(ferry_host_call(queue, "gate", block, gate, NULL, 0));
    else if (backend_is("cuda"))
        launch_spin(queue, gate);
    else
        ASSERT_OK(ferry_native_call(
            queue, "gate", backend_is("opencl") ? enqueue_barrier : block_natively, gate, NULL, 0));
    return gate; /* NOLINT(clang-analyzer-unix.Malloc): the test is still one of its users */
}

void gate_open(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    gate->is_open = true;
    void *user_event = gate->user_event;
    pthread_cond_broadcast(&gate->opened);
    pthread_mutex_unlock(&gate->lock);
    if (user_event != NULL) {
        ASSERT(opencl.set_user_event(user_event, CL_COMPLETE) == 0);
        opencl.release_event(user_event);
    }
    if (gate->flag != NULL) {
        *gate->flag = 1;
        ferry_pinned_release(gate->flag);
    }
    pthread_join(gate->watchdog, NULL);
    leave(gate);
}
