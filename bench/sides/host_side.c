/* Host arrays as a careful user allocates them: on huge pages, first touched by their threads. */
#include "bench/sides/host_side.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, STAGGER = 9 * PAGE + 1024 };

/* Arrays that start at one offset in their huge pages would compete for the same cache sets. */
static void *create_array(size_t bytes)
{
    static size_t made;
    const size_t shift = made++ % 16 * STAGGER;
    void *block;
    if (posix_memalign(&block, HUGE_PAGE, shift + bytes) != 0)
        return NULL;
    madvise(block, shift + bytes, MADV_HUGEPAGE);
    char *array = (char *)block + shift;
#ifdef _OPENMP
#pragma omp parallel for schedule(static)
#endif
    for (size_t at = 0; at < bytes; at += PAGE)
        array[at] = 0;
    return array;
}

static void destroy_array(void *array, size_t bytes)
{
    (void)bytes;
    free((char *)array - (uintptr_t)array % HUGE_PAGE);
}

static void write_array(void *array, size_t offset, const void *host, size_t bytes)
{
    memcpy((char *)array + offset, host, bytes);
}

static void read_array(void *host, void *array, size_t offset, size_t bytes)
{
    memcpy(host, (char *)array + offset, bytes);
}

const struct memory host_memory = {create_array, destroy_array, write_array, read_array};
