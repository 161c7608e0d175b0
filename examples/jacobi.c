/* Laplace's equation on an n by n grid whose first row is held at 1. Both grids stay on the device,
 * and each sweep brings back only its largest change.
 *
 * With --device-loop it sweeps until the change is small, twice: once with the host deciding when
 * to stop, and once with the device deciding. */
#include "example.h"
#include "examples/jacobi.fk.h"

#include <ferry.h>
#include <math.h>

static const double tolerance = 1e-4;

/* Sweeps 0, 100, ... 900, as the OpenACC tutorials print them. They hold from n = 256 up. */
static const double published[] = {0.250000, 0.002397, 0.001204, 0.000804, 0.000603,
                                   0.000483, 0.000403, 0.000345, 0.000302, 0.000269};

static ferry_kernel *sweep;

/* Two grids, one after the other, mapped on the device. */
static double *grids_create(long n)
{
    double *grids = allocate(2 * n * n, sizeof *grids);
    for (long i = 0; i < n; i++)
        grids[i] = grids[n * n + i] = 1;
    FERRY_OR_EXIT(ferry_map(FERRY_SYNC, FERRY_ARRAY(grids, 2 * n * n), FERRY_TO));
    return grids;
}

/* Even sweeps read the first grid and write the second; odd ones go back. */
static void launch_sweep(ferry_queue *queue, double *grids, long n, long number, ferry_span change)
{
    const double *u = grids + number % 2 * n * n;
    double *v = grids + (number + 1) % 2 * n * n;
    FERRY_OR_EXIT(FERRY_LAUNCH(queue, sweep, ferry_range2(1, n - 1, 1, n - 1),
                               FERRY_ARRAY(u, n * n), FERRY_ARRAY(v, n * n), n, change));
}

/* Brings the grids back, and repeats the last sweep with a plain loop. */
static bool fetch_and_check(double *grids, long n, long sweeps, double change)
{
    FERRY_OR_EXIT(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(grids, 2 * n * n), FERRY_FROM));
    const double *u = grids + (sweeps - 1) % 2 * n * n;
    const double *v = grids + sweeps % 2 * n * n;
    bool correct = true;
    double largest = 0;
    for (long j = 1; j < n - 1; j++) {
        for (long at = j * n + 1; at < j * n + n - 1; at++) {
            const double mean = 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
            correct &= fabs(v[at] - mean) < 1e-15;
            largest = fmax(largest, fabs(mean - u[at]));
        }
    }
    return correct && fabs(largest - change) < 1e-15 && v[n + 1] >= 0.25;
}

static bool run_sweeps(long n, long sweeps)
{
    double *grids = grids_create(n);
    double change = 0;
    bool correct = true;
    const double start = seconds_now();
    for (long number = 0; number < sweeps; number++) {
        launch_sweep(FERRY_SYNC, grids, n, number, FERRY_ARRAY(&change, 1));
        if (number % 100 == 0)
            printf("%5ld, %.6f\n", number, change);
        if (number % 100 == 0 && number < 1000 && n >= 256)
            correct &= fabs(change - published[number / 100]) <= 0.5e-6;
    }
    printf("%ld sweeps of %ld x %ld: %.1f us each\n", sweeps, n, n,
           (seconds_now() - start) / (double)sweeps * 1e6);
    correct &= fetch_and_check(grids, n, sweeps, change);
    free(grids);
    return correct;
}

/* A recording cannot swap the grids, so in both loops a turn is two sweeps: there and back. */
static ferry_loop_result loop_on_host(double *grids, long n, long turns)
{
    ferry_loop_result result = {0};
    do {
        launch_sweep(FERRY_ASYNC, grids, n, 0, FERRY_ARRAY(&result.value, 1));
        launch_sweep(FERRY_SYNC, grids, n, 1, FERRY_ARRAY(&result.value, 1));
    } while (++result.turns < turns && result.value > tolerance);
    return result;
}

static ferry_loop_result loop_on_device(double *grids, long n, long turns)
{
    ferry_buffer *buffer = NULL;
    FERRY_OR_EXIT(ferry_buffer_create(NULL, sizeof(double), &buffer));
    const ferry_span change = FERRY_BUFFER(buffer, double, 0, 1);

    ferry_graph *turn = NULL;
    FERRY_OR_EXIT(ferry_graph_begin(FERRY_ASYNC));
    launch_sweep(FERRY_ASYNC, grids, n, 0, change);
    launch_sweep(FERRY_ASYNC, grids, n, 1, change);
    FERRY_OR_EXIT(ferry_graph_end(FERRY_ASYNC, &turn));

    ferry_loop_result result;
    const ferry_loop loop = {change, FERRY_WHILE_ABOVE, tolerance, turns};
    FERRY_OR_EXIT(ferry_graph_loop(FERRY_SYNC, turn, loop, &result));
    ferry_graph_release(turn);
    ferry_buffer_release(buffer);
    return result;
}

static bool compare_loops(long n, long sweeps)
{
    double *grids[2];
    ferry_loop_result results[2];
    bool correct = true;
    for (int on_device = 0; on_device < 2; on_device++) {
        grids[on_device] = grids_create(n);
        const double start = seconds_now();
        const ferry_loop_result result =
            (on_device ? loop_on_device : loop_on_host)(grids[on_device], n, (sweeps + 1) / 2);
        printf("%s loop: %ld sweeps, change %.17g, %.1f ms\n", on_device ? "device" : "host",
               2 * (long)result.turns, result.value, (seconds_now() - start) * 1e3);
        correct &= fetch_and_check(grids[on_device], n, 2 * result.turns, result.value);
        results[on_device] = result;
    }
    const bool same = results[0].turns == results[1].turns &&
                      memcmp(grids[0], grids[1], (size_t)(2 * n * n) * sizeof(double)) == 0;
    printf("same sweeps and bits: %s\n", same ? "yes" : "no");
    free(grids[0]);
    free(grids[1]);
    return correct && same;
}

int main(int argc, char **argv)
{
    const bool device_loop = take_flag(&argc, argv, "--device-loop");
    check_usage(argc, argv, 2, "jacobi [--device-loop] [n] [sweeps]");
    const long n = argument(argc, argv, 1, "n", device_loop ? 512 : 1024, 3, 65536);
    const long sweeps = argument(argc, argv, 2, "sweeps", device_loop ? 10000 : 1000, 1, INT_MAX);
    announce_device();

    ferry_program *program = NULL;
    FERRY_OR_EXIT(ferry_program_create(jacobi_source, NULL, &program));
    FERRY_OR_EXIT(ferry_program_kernel(program, "sweep", &sweep));
    const bool correct = device_loop ? compare_loops(n, sweeps) : run_sweeps(n, sweeps);
    ferry_program_release(program);
    return verdict(correct);
}
