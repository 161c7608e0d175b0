/* What the examples share that is not about Ferry: arguments, memory, a clock and a verdict. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <ferry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Exits with the usage if there are more than `most` arguments, or if --help asks for it. */
static inline void check_usage(int argc, char **argv, int most, const char *usage)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            printf("usage: %s\n", usage);
            exit(0);
        }
        if (i > most || strncmp(argv[i], "--", 2) == 0) {
            fprintf(stderr, "unexpected argument \"%s\"\nusage: %s\n", argv[i], usage);
            exit(2);
        }
    }
}

/* Removes `flag` from the arguments, and tells whether it was there. */
static inline bool take_flag(int *argc, char **argv, const char *flag)
{
    const int given = *argc;
    *argc = 1;
    for (int i = 1; i < given; i++)
        if (strcmp(argv[i], flag) != 0)
            argv[(*argc)++] = argv[i];
    return *argc < given;
}

/* Argument number `place`, or `usual` if there are fewer. A bad one ends the program. */
static inline long argument(int argc, char **argv, int place, const char *name, long usual,
                            long least, long most)
{
    if (place >= argc)
        return usual;
    char *end = NULL;
    const long value = strtol(argv[place], &end, 10);
    if (end == argv[place] || *end != '\0' || value < least || value > most) {
        fprintf(stderr, "%s must be a whole number from %ld to %ld, not \"%s\"\n", name, least,
                most, argv[place]);
        exit(2);
    }
    return value;
}

/* Zeroed memory, or a message and an exit. */
static inline void *allocate(int64_t count, size_t element_bytes)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, element_bytes);
    if (memory == NULL) {
        fprintf(stderr, "no host memory for %.1f GB; ask for a smaller problem\n",
                (double)count * (double)element_bytes / 1e9);
        exit(1);
    }
    return memory;
}

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A number in [0, 1) that looks random, and depends only on `seed`. */
static inline double noise(int64_t seed)
{
    uint64_t bits = (uint64_t)seed + 1;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 29) * 0x9E3779B97F4A7C15U;
    return (double)(bits >> 11) * 0x1p-53;
}

/* Prints which device the calling thread has, and returns its facts. */
static inline const ferry_device_info *announce_device(void)
{
    const ferry_device_info *device = NULL;
    FERRY_OR_EXIT(ferry_device_describe(NULL, &device));
    printf("device: %s (%s)\n", device->name, device->model);
    return device;
}

/* Prints the outcome of a program's own check, and returns its exit status. */
static inline int verdict(bool correct)
{
    puts(correct ? "result: correct" : "result: WRONG");
    return correct ? 0 : 1;
}

#endif
