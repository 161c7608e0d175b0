/* Waiting for a stream: by doing its work where that is allowed, then by spinning, then asleep. */
#include "backends/cpu/spin.h"
#include "backends/cpu/stream.h"
#include "backends/cpu/worker.h"

/* Being on one of the device's cores is not enough, since the system may move the thread. */
static bool is_confined_to(const backend_device *device)
{
    if (device->has_whole_mask)
        return true;
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) != 0)
        return false;
    CPU_OR(&mask, &mask, &device->cpus);
    return CPU_EQUAL(&mask, &device->cpus);
}

static bool visit_job(backend_stream *stream, const struct cpu_runner *runner,
                      struct cpu_visit *last)
{
    const backend_device *device = stream->device;
    for (int i = 0; i < device->offers_used; i++) {
        if (device->offers[i] == &stream->job && cpu_job_is_due(&stream->job, last))
            return cpu_job_visit(&stream->job, runner, last);
    }
    return false;
}

/* Stops early if the worker beside it is in the middle of something, which it would hold up. */
static void help(backend_stream *stream, const struct cpu_runner *runner)
{
    struct cpu_visit last = {0};
    struct cpu_spin spin = {0};
    while (stream->completed < runner->limit) {
        if (cpu_stream_take(stream)) {
            if (!cpu_stream_drive(stream, runner))
                return;
        } else if (runner->seat->is_busy) {
            return;
        } else if (!visit_job(stream, runner, &last)) {
            if (!cpu_spin(&spin, CPU_SPIN_TIME))
                return;
            continue;
        }
        spin = (struct cpu_spin){0};
    }
}

/* Only on a processor that no worker is using. */
static void watch(backend_stream *stream, uint64_t position)
{
    const struct cpu_worker *local = cpu_local_worker();
    struct cpu_spin spin = {0};
    cpu_stream_kick(stream);
    while (stream->completed < position && (local == NULL || local->is_asleep) &&
           cpu_spin(&spin, CPU_SPIN_TIME)) {
    }
}

void cpu_stream_await(backend_stream *stream, uint64_t position)
{
    if (stream->completed >= position)
        return;
    const struct cpu_runner runner = {
        .role = CPU_WAITER,
        .seat = is_confined_to(stream->device) ? cpu_guest_arrive(stream->device) : NULL,
        .limit = position,
    };
    if (runner.seat != NULL) {
        const femode_t own = cpu_use_kernel_modes();
        help(stream, &runner);
        fesetmode(&own);
    } else {
        watch(stream, position);
    }
    cpu_guest_leave(runner.seat);
    if (stream->completed >= position)
        return;

    cpu_worker_resume(runner.seat);
    sem_t bell;
    sem_init(&bell, 0, 0);
    struct cpu_sleeper sleeper = {.position = position, .bell = &bell};
    cpu_stream_add_sleeper(stream, &sleeper);
    cpu_sleep(&bell);
    sem_destroy(&bell);
}
