/* Holding commands until a flush. The first command after one goes behind a barrier on a user
 * event, which the next flush completes, at once or after a delay. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/fake/opencl/layer.h"

/* It is never freed, since an event may outlive its queue. */
struct hold {
    struct hold *next;
    cl_command_queue queue;
    cl_context context;
    pthread_mutex_t lock;
    cl_event latch; /* under the lock */
};

struct delay {
    struct delay *next;
    cl_event latch;
    unsigned microseconds;
};

static _Atomic(struct hold *) holds;
static pthread_mutex_t delay_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_delays = PTHREAD_COND_INITIALIZER;
static struct delay *delays; /* a stack, which reorders them further */

struct hold *hold_create(cl_command_queue queue)
{
    struct hold *hold = fake_allocate(sizeof *hold);
    hold->queue = queue;
    real.GetCommandQueueInfo(queue, OPENCL_QUEUE_CONTEXT, sizeof(cl_context), &hold->context, NULL);
    pthread_mutex_init(&hold->lock, NULL);
    hold->next = atomic_exchange(&holds, hold);
    return hold;
}

void hold_begin(struct hold *hold)
{
    pthread_mutex_lock(&hold->lock);
    if (hold->latch != NULL)
        return;
    hold->latch = real.CreateUserEvent(hold->context, NULL);
    if (real.EnqueueBarrierWithWaitList(hold->queue, 1, &hold->latch, NULL) != OPENCL_SUCCESS)
        fake_abort("cannot hold a queue");
}

void hold_end(struct hold *hold)
{
    pthread_mutex_unlock(&hold->lock);
}

static void open_latch(cl_event latch)
{
    real.SetUserEventStatus(latch, OPENCL_COMPLETE);
    real.ReleaseEvent(latch);
}

static void *serve_delays(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&delay_lock);
        while (delays == NULL)
            pthread_cond_wait(&has_delays, &delay_lock);
        struct delay *delay = delays;
        delays = delay->next;
        pthread_mutex_unlock(&delay_lock);
        usleep(delay->microseconds);
        open_latch(delay->latch);
        free(delay);
    }
    return unused;
}

static void start_thread(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve_delays, NULL) != 0)
        fake_abort("cannot start a thread");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_detach(thread);
}

static void open_later(cl_event latch, unsigned microseconds)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_thread);
    struct delay *delay = fake_allocate(sizeof *delay);
    pthread_mutex_lock(&delay_lock);
    *delay = (struct delay){delays, latch, microseconds};
    delays = delay;
    pthread_mutex_unlock(&delay_lock);
    pthread_cond_signal(&has_delays);
}

void hold_flush(struct hold *hold)
{
    pthread_mutex_lock(&hold->lock);
    cl_event latch = hold->latch;
    hold->latch = NULL;
    pthread_mutex_unlock(&hold->lock);
    if (latch == NULL)
        return;
    const unsigned microseconds = fake_delay_microseconds();
    if (microseconds > 0)
        open_later(latch, microseconds);
    else
        open_latch(latch);
}
