/* An inclusive prefix sum: teams sum their own tiles, and the tiles' totals are summed in turn. */
#include "example.h"
#include "examples/prefix_sum.fk.h"

#include <ferry.h>

enum { TILE = 2048 };

static ferry_kernel *scan_tiles, *add_totals;

/* Nothing here waits. A buffer may be released while queued work still uses it. */
static void scan(ferry_span x, long n)
{
    const long tiles = (n + TILE - 1) / TILE;
    ferry_buffer *buffer = NULL;
    FERRY_OR_EXIT(ferry_buffer_create(NULL, (size_t)tiles * sizeof(int64_t), &buffer));
    const ferry_span totals = FERRY_BUFFER(buffer, int64_t, 0, tiles);
    FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, scan_tiles, ferry_range1(0, tiles), x, n, totals));
    if (tiles > 1) {
        scan(totals, tiles);
        FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, add_totals, ferry_range1(TILE, n), x, totals));
    }
    ferry_buffer_release(buffer);
}

static int64_t term(long i)
{
    return (int64_t)(noise(i) * 1000);
}

int main(int argc, char **argv)
{
    check_usage(argc, argv, 1, "prefix-sum [n]");
    const long n = argument(argc, argv, 1, "n", 10000000, 1, 1L << 34);
    announce_device();

    int64_t *x = allocate(n, sizeof *x);
    for (long i = 0; i < n; i++)
        x[i] = term(i);

    char tile[32];
    snprintf(tile, sizeof tile, "TILE=%d", TILE);
    const ferry_program_options options = {.defines = (const char *[]){tile, NULL}};
    ferry_program *program = NULL;
    FERRY_OR_EXIT(ferry_program_create(prefix_sum_source, &options, &program));
    FERRY_OR_EXIT(ferry_program_kernel(program, "scan_tiles", &scan_tiles));
    FERRY_OR_EXIT(ferry_program_kernel(program, "add_totals", &add_totals));

    FERRY_OR_EXIT(ferry_map(FERRY_ASYNC, FERRY_ARRAY(x, n), FERRY_TO));
    scan(FERRY_ARRAY(x, n), n);
    FERRY_OR_EXIT(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(x, n), FERRY_FROM));
    ferry_program_release(program);
    printf("the sum of %ld terms is %lld\n", n, (long long)x[n - 1]);

    bool correct = true;
    int64_t sum = 0;
    for (long i = 0; i < n; i++) {
        sum += term(i);
        correct &= x[i] == sum;
    }
    free(x);
    return verdict(correct);
}
