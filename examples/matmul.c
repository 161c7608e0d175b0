/* A matrix product with a team kernel that tiles for shared memory and for registers. */
#include "example.h"
#include "examples/matmul.fk.h"

#include <ferry.h>

enum { TILE = 128, REPEATS = 3 };

/* A plain loop over every row of a small matrix, and over a sample of a large one. */
static bool is_correct(const float *a, const float *b, const float *c, long n)
{
    bool correct = true;
    float *row = allocate(n, sizeof *row);
    for (long j = n - 1; j >= 0; j -= n <= 512 ? 1 : 37) {
        memset(row, 0, (size_t)n * sizeof *row);
        for (long k = 0; k < n; k++)
            for (long i = 0; i < n; i++)
                row[i] += a[j * n + k] * b[k * n + i];
        for (long i = 0; i < n; i++)
            correct &= c[j * n + i] == row[i];
    }
    free(row);
    return correct;
}

int main(int argc, char **argv)
{
    check_usage(argc, argv, 1, "matmul [n]");
    const long n = argument(argc, argv, 1, "n", 1024, 1, 32768);
    announce_device();

    /* Small whole numbers keep every sum exact, in any order. */
    float *a = allocate(3 * n * n, sizeof *a);
    float *b = a + n * n;
    float *c = b + n * n;
    for (long i = 0; i < 2 * n * n; i++)
        a[i] = (float)((int)(noise(i) * 17) - 8);

    char tile[32];
    snprintf(tile, sizeof tile, "TILE=%d", TILE);
    const ferry_program_options options = {.defines = (const char *[]){tile, NULL}};
    ferry_program *program = NULL;
    ferry_kernel *matmul = NULL;
    FERRY_OR_EXIT(ferry_program_create(matmul_source, &options, &program));
    FERRY_OR_EXIT(ferry_program_kernel(program, "matmul", &matmul));

    FERRY_OR_EXIT(ferry_map(FERRY_SYNC, FERRY_ARRAY(a, 2 * n * n), FERRY_TO));
    FERRY_OR_EXIT(ferry_map(FERRY_SYNC, FERRY_ARRAY(c, n * n), 0));
    const long tiles = (n + TILE - 1) / TILE;
    const double flops = 2.0 * (double)(n * n * n);
    double seconds = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) { /* the last one counts */
        const double start = seconds_now();
        ferry_profile_flops(flops);
        FERRY_OR_EXIT(
            FERRY_LAUNCH(FERRY_SYNC, matmul, ferry_range2(0, tiles, 0, tiles), a, b, c, n));
        seconds = seconds_now() - start;
    }
    FERRY_OR_EXIT(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(c, n * n), FERRY_FROM));
    FERRY_OR_EXIT(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(a, 2 * n * n), 0));
    ferry_program_release(program);
    printf("%ld x %ld: %.3f ms, %.1f Gflop/s\n", n, n, seconds * 1e3, flops / seconds / 1e9);

    const bool correct = is_correct(a, b, c, n);
    free(a);
    return verdict(correct);
}
