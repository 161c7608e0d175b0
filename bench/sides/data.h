/* Random data of any length, and the comparison of results with it. */
#ifndef BENCH_DATA_H
#define BENCH_DATA_H

#include <stddef.h>
#include <stdint.h>

uint64_t random_bits(uint64_t index);

/* Element `index` of a sequence of random numbers in [0, 1). It repeats after about a million
 * elements, so that gigabytes are quick to make. The period is a prime: no stride hides in it. */
double random_real(size_t index);

/* Fill an array with `count` elements of that sequence, from element `first`. */
void random_fill_host(double *host, size_t first, size_t count);
void random_fill_device(void *array, size_t first, size_t count);

/* A new device array that is filled in that way. */
void *random_device_array(size_t first, long count);

/* A new device array with a host array's bytes, and the reverse. */
void *copy_to_device(const void *host, size_t bytes);
void *copy_to_host(void *array, size_t bytes);

/* Fails the side unless `found` is within a relative `tolerance` of `expected`. */
void expect_near(const char *what, size_t index, double found, double expected, double tolerance);

/* Fails the side unless each element of a device array is what `expected` gives, up to rounding. */
void expect_device_array(void *array, size_t count, double (*expected)(size_t index));

#endif
