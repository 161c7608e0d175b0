/* Fails the Nth host allocation, thread start or driver call, for every N, each in a new process.
 * The scenario must give a status or the right result, leave nothing in use, and then work. Under
 * AddressSanitizer each process also looks for leaks. SWEEP_STEP=k takes only every kth N. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/fake/control.h"
#include "tests/support/test.h"
#include "tests/unit/scenario.h"

enum target { ALLOCATION, THREAD_START, DRIVER_CALL };
enum { SURVIVED = 0, BROKEN = 1, NOT_REACHED = 3, CHILD_SECONDS = 60 };

/* How many more succeed. It starts below 0, where none fails. */
static atomic_long countdowns[DRIVER_CALL] = {-1, -1};
static atomic_bool has_struck;
static struct fake_control *driver;

static bool strikes(enum target target)
{
    if (atomic_fetch_sub_explicit(&countdowns[target], 1, memory_order_relaxed) != 0)
        return false;
    has_struck = true;
    return true;
}

/* The library's own calls come here, by the linker's --wrap. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(posix_memalign) __real_posix_memalign, __wrap_posix_memalign;
__typeof__(reallocarray) __real_reallocarray, __wrap_reallocarray;
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;

int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    return strikes(ALLOCATION) ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
}

void *__wrap_reallocarray(void *memory, size_t count, size_t bytes)
{
    return strikes(ALLOCATION) ? NULL : __real_reallocarray(memory, count, bytes);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *context)
{
    return strikes(THREAD_START) ? EAGAIN
                                 : __real_pthread_create(thread, attributes, function, context);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool was_struck(void)
{
    return has_struck || (driver != NULL && driver->failed != NULL);
}

static void disarm(void)
{
    countdowns[ALLOCATION] = countdowns[THREAD_START] = -1;
    if (driver != NULL)
        driver->failing_call = 0;
}

static int complain(const char *what, ferry_status status, const char *message)
{
    const char *call = driver != NULL ? driver->failed : NULL;
    fprintf(stderr, "# %s%s%s: status %d, %s\n", call != NULL ? call : "",
            call != NULL ? " failed; " : "", what, status, message);
    return BROKEN;
}

static bool holds_nothing(void)
{
    static const ferry_counter counters[] = {FERRY_COUNT_MAPPINGS, FERRY_COUNT_DEVICE_BYTES_HELD,
                                             FERRY_COUNT_PINNED_BYTES_HELD};
    uint64_t value = ferry_device_trim(NULL) != FERRY_OK;
    for (size_t i = 0; i < COUNT_OF(counters) && value == 0; i++)
        ferry_counter_read(NULL, counters[i], &value);
    return value == 0 && (driver == NULL || driver->handles[FAKE_GRAPH] == 0);
}

static int try_once(enum target target, long number)
{
    char message[512];
    driver = fake_control_find();
    if (target == DRIVER_CALL) {
        driver->lacks_memory = number % 2 == 0;
        driver->failing_call = number;
    } else {
        countdowns[target] = number - 1;
    }
    /* What a driver says as it starts is asked once, so a failure there may last. */
    ferry_device *device;
    const bool is_found = ferry_device_current(&device) == FERRY_OK;
    const bool may_last = was_struck() && target == DRIVER_CALL;
    if (!is_found)
        disarm();
    ferry_status status = scenario_run(disarm, message, sizeof message);
    if (status == SCENARIO_WRONG || (status != FERRY_OK && (!was_struck() || message[0] == '\0')))
        return complain("the first run", status, message);
    if (!was_struck())
        return NOT_REACHED;

    status = scenario_run(disarm, message, sizeof message);
    if (status == SCENARIO_WRONG || (status != FERRY_OK && status != FERRY_ERROR_LOST && !may_last))
        return complain("the run after the failure", status, message);
    if (status == FERRY_OK && !holds_nothing())
        return complain("something is still held", status, "after all was released");
    return SURVIVED;
}

static void sweep(enum target target)
{
    const char *text = getenv("SWEEP_STEP");
    const long step = text != NULL ? strtol(text, NULL, 10) : 1;
    ASSERT_THAT(step >= 1, "SWEEP_STEP is \"%s\"; give a whole number from 1", text);
    long tried = 0;
    long broken = 0;
    /* 0 fails nothing, and fills the kernel cache. */
    for (long number = 0;; number += step, tried++) {
        alarm(test_seconds());
        const pid_t child = fork();
        if (child == 0) {
            alarm(CHILD_SECONDS);
            exit(try_once(target, number));
        }
        int status;
        ASSERT(child > 0 && waitpid(child, &status, 0) == child);
        const bool is_past = WIFEXITED(status) && WEXITSTATUS(status) == NOT_REACHED;
        ASSERT_THAT(is_past || number > 0, "the scenario fails with nothing broken");
        if (is_past && number > 0)
            break;
        if (status != 0 && !is_past) {
            fprintf(stderr, "# failing number %ld ends with wait status %#x\n", number, status);
            ASSERT_THAT(++broken < 10, "10 failures were not survived");
        }
    }
    fprintf(stderr, "# %ld failures were injected\n", tried - 1);
    ASSERT_THAT(broken == 0, "%ld of %ld failures were not survived", broken, tried - 1);
    ASSERT_THAT(tried > 1, "nothing was there to fail");
}

TEST_ALONE(any_host_allocation_may_fail)
{
    sweep(ALLOCATION);
}

TEST_ALONE(any_thread_start_may_fail)
{
    unsetenv("SWEEP_STEP");
    sweep(THREAD_START);
}

TEST_ALONE(any_driver_call_may_fail)
{
    if (fake_control_find() == NULL)
        test_skip("it needs a fake driver");
    sweep(DRIVER_CALL);
}
