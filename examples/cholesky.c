/* A tiled Cholesky factorisation as the textbook's loop nest, dealt out over several queues. There
 * are no events: Ferry finds the task graph from the tiles that each launch reads and writes. */
#include "example.h"
#include "examples/cholesky.fk.h"

#include <ferry.h>
#include <math.h>

enum { QUEUES = 4 };

/* `tiles` by `tiles` tiles, each of them n by n, contiguous and column-major. */
struct tiled {
    double *values;
    long tiles, n;
};

static double *element(struct tiled a, long row, long column)
{
    const long tile = row / a.n * a.tiles + column / a.n;
    return &a.values[(tile * a.n + column % a.n) * a.n + row % a.n];
}

/* A span, since a bare pointer would claim the whole matrix and leave nothing to overlap. */
static ferry_span tile(struct tiled a, long i, long j)
{
    return FERRY_ARRAY(element(a, i * a.n, j * a.n), a.n * a.n);
}

/* Symmetric, and positive definite because its diagonal dominates. */
static double original(long row, long column, long order)
{
    const long seed = row > column ? row * order + column : column * order + row;
    return noise(seed) + (row == column ? (double)order : 0);
}

static void factorise(struct tiled a, ferry_program *program, ferry_queue *const *queues)
{
    ferry_kernel *factor = NULL;
    ferry_kernel *solve = NULL;
    ferry_kernel *update = NULL;
    FERRY_OR_EXIT(ferry_program_kernel(program, "factor", &factor));
    FERRY_OR_EXIT(ferry_program_kernel(program, "solve", &solve));
    FERRY_OR_EXIT(ferry_program_kernel(program, "update", &update));

    const double start = seconds_now();
    const long n = a.n;
    long task = 0;
    for (long k = 0; k < a.tiles; k++) {
        FERRY_OR_EXIT(
            FERRY_LAUNCH(queues[task++ % QUEUES], factor, ferry_range1(0, 1), tile(a, k, k), n));
        for (long i = k + 1; i < a.tiles; i++)
            FERRY_OR_EXIT(FERRY_LAUNCH(queues[task++ % QUEUES], solve, ferry_range1(0, n),
                                       tile(a, k, k), tile(a, i, k), n));
        for (long i = k + 1; i < a.tiles; i++)
            for (long j = k + 1; j <= i; j++)
                FERRY_OR_EXIT(FERRY_LAUNCH(queues[task++ % QUEUES], update,
                                           ferry_range2(0, n, 0, n), tile(a, i, k), tile(a, j, k),
                                           tile(a, i, j), n));
    }
    FERRY_OR_EXIT(ferry_device_wait(NULL));
    printf("order %ld: %ld tasks on %d queues, %.2f ms\n", a.tiles * n, task, QUEUES,
           (seconds_now() - start) * 1e3);
}

/* Compares L L' x with A x for a random x, which needs no matrix product. */
static double residual(struct tiled l)
{
    const long order = l.tiles * l.n;
    double *y = allocate(order, sizeof *y);
    for (long row = 0; row < order; row++)
        for (long column = 0; column <= row; column++)
            y[column] += *element(l, row, column) * noise(-row);
    double error = 0;
    double size = 0;
    for (long row = 0; row < order; row++) {
        double got = 0;
        double expected = 0;
        for (long column = 0; column < order; column++) {
            got += column <= row ? *element(l, row, column) * y[column] : 0;
            expected += original(row, column, order) * noise(-column);
        }
        error += fabs(got - expected);
        size += fabs(expected);
    }
    free(y);
    return error / size;
}

int main(int argc, char **argv)
{
    check_usage(argc, argv, 2, "cholesky [tiles] [tile-size]");
    struct tiled a = {.tiles = argument(argc, argv, 1, "tiles", 16, 1, 256),
                      .n = argument(argc, argv, 2, "tile-size", 64, 1, 1024)};
    announce_device();

    const long order = a.tiles * a.n;
    a.values = allocate(order * order, sizeof *a.values);
    for (long row = 0; row < order; row++)
        for (long column = 0; column < order; column++)
            *element(a, row, column) = original(row, column, order);

    ferry_program *program = NULL;
    ferry_queue *queues[QUEUES];
    FERRY_OR_EXIT(ferry_program_create(cholesky_source, NULL, &program));
    for (int q = 0; q < QUEUES; q++)
        FERRY_OR_EXIT(ferry_queue_create(NULL, &queues[q]));
    FERRY_OR_EXIT(ferry_map(FERRY_SYNC, FERRY_ARRAY(a.values, order * order), FERRY_TO));
    factorise(a, program, queues);
    FERRY_OR_EXIT(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(a.values, order * order), FERRY_FROM));
    for (int q = 0; q < QUEUES; q++)
        ferry_queue_release(queues[q]);
    ferry_program_release(program);

    uint64_t waits = 0;
    FERRY_OR_EXIT(ferry_counter_read(NULL, FERRY_COUNT_DEPENDENCES, &waits));
    const double error = residual(a);
    printf("Ferry added %llu waits between queues; residual %.1e\n", (unsigned long long)waits,
           error);
    free(a.values);
    return verdict(error < 1e-12);
}
