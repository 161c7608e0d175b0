/* An OpenMP loop whose threads make blocking launches on their own blocks of malloc arrays. Each
 * thread has its own queue, so one thread's copies overlap another's kernel. */
#include "example.h"

#include <ferry.h>
#include <math.h>
#include <omp.h>

/* clang-format off */
static const char source[] = FERRY_SOURCE(
    FERRY_KERNEL(saxpy, index(i), value(float, a), in(float, x), inout(float, y))
    {
        y[i] += a * x[i];
    });
/* clang-format on */

enum { PASSES = 8 };

static void one_pass(int threads, ferry_kernel *saxpy, long blocks, long n, const float *x,
                     float *y)
{
#pragma omp parallel for num_threads(threads)
    for (long b = 0; b < blocks; b++)
        FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_SYNC, saxpy, ferry_range1(0, n), 2.0F,
                                   FERRY_ARRAY(x + b * n, n), FERRY_ARRAY(y + b * n, n)));
}

/* Returns the best pass. The first ones make the queues and grow the pools. */
static double time_passes(int threads, ferry_kernel *saxpy, long blocks, long n, const float *x,
                          float *y)
{
    uint64_t before = 0;
    uint64_t after = 0;
    double seconds = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
        FERRY_OR_EXIT(ferry_counter_read(NULL, FERRY_COUNT_DRIVER_ALLOCATIONS, &before));
        const double start = seconds_now();
        one_pass(threads, saxpy, blocks, n, x, y);
        seconds = fmin(seconds, seconds_now() - start);
        FERRY_OR_EXIT(ferry_counter_read(NULL, FERRY_COUNT_DRIVER_ALLOCATIONS, &after));
    }
    printf("%d thread%s: %.2f ms at best, %d driver allocations in the last pass\n", threads,
           threads > 1 ? "s" : "", seconds * 1e3, (int)(after - before));
    return seconds;
}

int main(int argc, char **argv)
{
    check_usage(argc, argv, 2, "blocks [blocks] [block-size]");
    const long blocks = argument(argc, argv, 1, "blocks", 512, 1, 1 << 24);
    const long n = argument(argc, argv, 2, "block-size", 16384, 1, 1 << 30);
    announce_device();

    float *x = allocate(blocks * n, sizeof *x);
    float *y = allocate(blocks * n, sizeof *y);
    for (long i = 0; i < blocks * n; i++)
        x[i] = (float)(i % 1009);

    ferry_program *program = NULL;
    ferry_kernel *saxpy = NULL;
    FERRY_OR_EXIT(ferry_program_create(source, NULL, &program));
    FERRY_OR_EXIT(ferry_program_kernel(program, "saxpy", &saxpy));
    const double alone = time_passes(1, saxpy, blocks, n, x, y);
    const double together = time_passes(omp_get_max_threads(), saxpy, blocks, n, x, y);
    printf("speed-up: %.2f\n", alone / together);
    ferry_program_release(program);

    bool correct = true;
    for (long i = 0; i < blocks * n; i++)
        correct &= y[i] == 2 * PASSES * 2.0F * x[i];
    free(x);
    free(y);
    return verdict(correct);
}
