/* FERRY_TRACE. A real JSON parser reads the file, in trace.py. */
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/observe/common.h"

static int do_nothing(void *context)
{
    return context != NULL;
}

/* trace.py knows this program. */
static void traced_program(void)
{
    ferry_kernel *saxpy = kernel("saxpy");
    ferry_queue *other = NULL;
    FERRY_OR_EXIT(ferry_queue_create(NULL, &other));
    ferry_profile_begin("say \"hi\"\\\n\xc3\xa9\xff");
    FERRY_OR_EXIT(ferry_map(FERRY_SYNC, FERRY_ARRAY(x, N), FERRY_TO));
    FERRY_OR_EXIT(ferry_map(FERRY_SYNC, FERRY_ARRAY(y, N), FERRY_TO));
    struct gate *gate = gate_close(other, HOST_GATE);
    FERRY_OR_EXIT(FERRY_LAUNCH(other, saxpy, ALL, 2, x, y));
    const ferry_access read = {ferry_present(FERRY_ARRAY(y, N)), FERRY_READ};
    FERRY_OR_EXIT(ferry_host_call(FERRY_ASYNC, "reader", do_nothing, NULL, &read, 1));
    gate_open(gate);
    FERRY_OR_EXIT(ferry_queue_wait(FERRY_SYNC));
    for (int i = 0; i < 1000; i++)
        FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, saxpy, ALL, 2, x, y));
    FERRY_OR_EXIT(ferry_device_wait(NULL));
    ferry_profile_end();
}

TEST_ALONE(the_trace_parses_and_shows_each_operation_and_dependence)
{
    if (getenv("top_srcdir") == NULL)
        test_skip("top_srcdir does not say where trace.py is");
    setenv("FERRY_TRACE", scratch_path("trace.json"), 1);
    run_to_exit(traced_program);
    char python[] = "python3";
    char script[4096];
    snprintf(script, sizeof script, "%s/tests/observe/trace.py", getenv("top_srcdir"));
    char *const arguments[] = {python, script, getenv("FERRY_TRACE"), NULL};
    pid_t child = 0;
    int status = 0;
    ASSERT(posix_spawnp(&child, python, NULL, NULL, arguments, environ) == 0);
    ASSERT(waitpid(child, &status, 0) == child && status == 0);
}
