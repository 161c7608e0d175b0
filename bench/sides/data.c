/* Random data of any length, and the comparison of results with it. */
#include "bench/sides/data.h"

#include <math.h>
#include <string.h>

#include "bench/sides/side.h"

enum { PERIOD = 1000003 };

/* The SplitMix64 generator. */
uint64_t random_bits(uint64_t index)
{
    uint64_t bits = (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static const double *period(void)
{
    static double values[PERIOD];
    if (values[0] == 0) {
        for (size_t i = 0; i < PERIOD; i++)
            values[i] = (double)(random_bits(i) >> 11) * 0x1p-53;
    }
    return values;
}

double random_real(size_t index)
{
    return period()[index % PERIOD];
}

static void fill(void *array, size_t first, size_t count,
                 void (*write)(void *array, size_t offset, const void *host, size_t bytes))
{
    for (size_t done = 0; done < count;) {
        const size_t phase = (first + done) % PERIOD;
        const size_t part = count - done < PERIOD - phase ? count - done : PERIOD - phase;
        write(array, done * sizeof(double), period() + phase, part * sizeof(double));
        done += part;
    }
}

static void write_host(void *array, size_t offset, const void *host, size_t bytes)
{
    memcpy((char *)array + offset, host, bytes);
}

void random_fill_host(double *host, size_t first, size_t count)
{
    fill(host, first, count, write_host);
}

void random_fill_device(void *array, size_t first, size_t count)
{
    fill(array, first, count, job.work->memory->write);
}

void *random_device_array(size_t first, long count)
{
    void *array = side_device_array((size_t)count * sizeof(double));
    random_fill_device(array, first, (size_t)count);
    return array;
}

void *copy_to_device(const void *host, size_t bytes)
{
    void *array = side_device_array(bytes);
    job.work->memory->write(array, 0, host, bytes);
    return array;
}

void *copy_to_host(void *array, size_t bytes)
{
    void *host = side_host_array(bytes);
    job.work->memory->read(host, array, 0, bytes);
    return host;
}

void expect_near(const char *what, size_t index, double found, double expected, double tolerance)
{
    if (!(fabs(found - expected) <= tolerance * fabs(expected)))
        side_fail("wrong result: %s %zu is %.17g, not %.17g", what, index, found, expected);
}

void expect_device_array(void *array, size_t count, double (*expected)(size_t index))
{
    double *found = side_host_array(PERIOD * sizeof *found);
    for (size_t first = 0; first < count; first += PERIOD) {
        const size_t part = count - first < PERIOD ? count - first : PERIOD;
        job.work->memory->read(found, array, first * sizeof *found, part * sizeof *found);
        for (size_t i = 0; i < part; i++)
            expect_near("element", first + i, found[i], expected(first + i), 1e-14);
    }
}
