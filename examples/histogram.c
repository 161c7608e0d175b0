/* A histogram with atomics. Nothing is mapped: the launch brings its arrays and takes them back. */
#include "example.h"
#include "examples/histogram.fk.h"

#include <ferry.h>

enum { BINS = 256, SHARE = 16384 };

int main(int argc, char **argv)
{
    check_usage(argc, argv, 1, "histogram [n]");
    const long n = argument(argc, argv, 1, "n", 10000000, 1, 1L << 36);
    announce_device();

    uint8_t *bytes = allocate(n, sizeof *bytes);
    uint64_t expected[BINS] = {0};
    for (long i = 0; i < n; i++) {
        bytes[i] = (uint8_t)(noise(i) * noise(i) * BINS); /* crowded at the low end */
        expected[bytes[i]]++;
    }

    ferry_program *program = NULL;
    ferry_kernel *histogram = NULL;
    uint64_t counts[BINS] = {0};
    FERRY_OR_EXIT(ferry_program_create(histogram_source, NULL, &program));
    FERRY_OR_EXIT(ferry_program_kernel(program, "histogram", &histogram));
    FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_SYNC, histogram, ferry_range1(0, (n + SHARE - 1) / SHARE),
                               FERRY_ARRAY(bytes, n), n, SHARE, FERRY_ARRAY(counts, BINS)));
    ferry_program_release(program);
    free(bytes);

    for (int first = 0; first < BINS; first += 32) {
        uint64_t sum = 0;
        for (int bin = first; bin < first + 32; bin++)
            sum += counts[bin];
        printf("%3d to %3d: %llu\n", first, first + 31, (unsigned long long)sum);
    }
    return verdict(memcmp(counts, expected, sizeof counts) == 0);
}
