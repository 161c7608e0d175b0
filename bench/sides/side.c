/* The main loop of every side, and the timing of a turn. */
#include "bench/sides/side.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>

struct job job;
_Thread_local int side_thread;

static const char *source_folder;

void side_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: %s: ", program_invocation_short_name, job.work ? job.work->name : "start");
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(EXIT_FAILURE);
}

double side_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (memory == NULL)
        side_fail("no host memory for %zu bytes", bytes);
    return memory;
}

static struct deferred {
    struct deferred *next;
    void (*release)(void *object); /* NULL for a device array */
    void *object;
    size_t bytes;
} * deferred;

void side_defer(void (*release)(void *object), void *object)
{
    struct deferred *entry = allocate(sizeof *entry);
    *entry = (struct deferred){deferred, release, object, 0};
    deferred = entry;
}

static void release_deferred(void)
{
    while (deferred != NULL) {
        struct deferred *entry = deferred;
        deferred = entry->next;
        if (entry->release != NULL)
            entry->release(entry->object);
        else
            job.work->memory->destroy(entry->object, entry->bytes);
        free(entry);
    }
}

void *side_host_array(size_t bytes)
{
    void *array = allocate(bytes);
    side_defer(free, array);
    return array;
}

void *side_device_array(size_t bytes)
{
    void *array = job.work->memory->create(bytes);
    if (array == NULL)
        side_fail("no device memory for %zu bytes", bytes);
    side_defer(NULL, array);
    deferred->bytes = bytes;
    return array;
}

const char *side_source_path(const char *file)
{
    const size_t bytes = strlen(source_folder) + strlen(file) + 2;
    char *path = side_host_array(bytes);
    snprintf(path, bytes, "%s/%s", source_folder, file);
    return path;
}

const char *side_source_text(const char *file)
{
    const char *path = side_source_path(file);
    FILE *stream = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;
    if (stream == NULL || getdelim(&text, &capacity, '\0', stream) < 0)
        side_fail("cannot read %s: %s", path, strerror(errno));
    fclose(stream);
    side_defer(free, text);
    return text;
}

/* One thread's part in a timed run. The thread writes its own times. */
struct runner {
    pthread_t thread;
    int index;
    long warm_up, count;
    atomic_int *ready;
    double begin, end;
};

static void *run_thread(void *context)
{
    struct runner *runner = context;
    side_thread = runner->index;
    if (runner->warm_up > 0)
        job.work->repeat(runner->warm_up);
    atomic_fetch_add(runner->ready, 1);
    while (atomic_load(runner->ready) < job.threads)
        sched_yield();
    runner->begin = side_now();
    job.work->repeat(runner->count);
    runner->end = side_now();
    return NULL;
}

static bool needs_reset(void)
{
    return job.work->problem != NULL && job.work->problem->reset != NULL;
}

/* Seconds from the first thread's start to the last one's end. */
static double run(long warm_up, long count)
{
    static struct runner runners[MOST_THREADS];
    static atomic_int ready;
    atomic_store(&ready, 0);
    if (needs_reset())
        job.work->problem->reset();
    for (int i = 0; i < job.threads; i++) {
        runners[i] =
            (struct runner){.index = i, .warm_up = warm_up, .count = count, .ready = &ready};
        if (i > 0 && pthread_create(&runners[i].thread, NULL, run_thread, &runners[i]) != 0)
            side_fail("cannot start %d threads", job.threads);
    }
    run_thread(&runners[0]);
    double begin = runners[0].begin, end = runners[0].end;
    for (int i = 1; i < job.threads; i++) {
        pthread_join(runners[i].thread, NULL);
        begin = fmin(begin, runners[i].begin);
        end = fmax(end, runners[i].end);
    }
    job.repeats += warm_up + count;
    return end - begin;
}

/* The repeats that fill a turn. The first run pays the one-time costs, so it says nothing. */
static long calibrate(double turn_seconds)
{
    run(0, 1);
    if (needs_reset())
        return 1;
    for (long count = 1;; count *= 4) {
        const double seconds = run(count / 4, count);
        if (seconds > turn_seconds / 4)
            return (long)ceil((double)count * turn_seconds / seconds);
    }
}

static void prepare(const struct request *request)
{
    const struct work *work = works;
    while (work->name != NULL && strcmp(work->name, request->work) != 0)
        work++;
    if (work->name == NULL)
        side_fail("no work is named %s", request->work);
    job.work = work;
    job.size = request->size;
    job.threads = request->threads;
    job.units = request->threads;
    job.repeats = 0;
    if (work->problem != NULL)
        work->problem->prepare();
    if (work->start != NULL)
        work->start();
}

static struct answer serve(const struct request *request)
{
    static long count;
    struct answer answer = {0, 0};
    if (request->command == COMMAND_PREPARE) {
        prepare(request);
        count = 0;
    } else if (request->command == COMMAND_CHECK) {
        if (job.work->problem != NULL)
            job.work->problem->check();
        release_deferred();
    } else if (job.work->probe != NULL) {
        job.work->probe(&answer.figure, &answer.baseline);
    } else {
        if (count == 0)
            count = calibrate(request->turn_seconds);
        /* The warm-up wakes the threads and refills the caches that another side's turn took. */
        const double seconds = run(count > 1 ? (count + 3) / 4 : 0, count);
        answer.figure = seconds / (double)count / job.units;
    }
    return answer;
}

int main(int argc, char **argv)
{
    setlinebuf(stderr); /* sides check at once, and their messages must not mingle */
    if (argc != 4)
        side_fail("this program is part of ferry-bench: run that");
    /* Between turns this process is stopped, and could not notice that ferry-bench has gone. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    job.device = argv[1];
    job.model = argv[2];
    source_folder = argv[3];

    struct request request;
    for (;;) {
        const ssize_t bytes = recv(SIDE_SOCKET, &request, sizeof request, 0);
        if (bytes < 0 && errno == EINTR)
            continue;
        if (bytes != sizeof request)
            return EXIT_SUCCESS;
        const struct answer answer = serve(&request);
        send(SIDE_SOCKET, &answer, sizeof answer, MSG_NOSIGNAL);
    }
}
