/* The regions of a program, on their way to libgomp. It would run one on the host in silence if it
 * found no device or no device code for it. */
#include "frontends/gcc/construct.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/clock.h"
#include "frontends/gcc/libgomp.h"
#include "frontends/gcc/registry.h"

enum { OPENMP_DEFAULT_DEVICE = -1, OPENMP_FALSE_IF = -2 };
enum { OPENACC_TRUE_IF = 1, OPENACC_BLOCKING = -2 };

/* A kind of map, whose high byte is the logarithm of the variable's alignment. */
enum { KIND_MASK = 0xff, KIND_TO = 1, KIND_ALIGNMENT_SHIFT = 8 };

enum { POOL_ALIGNMENT = 256 };

/* A clause is a tag, with its kind at the top and a number at the bottom, and then its words. */
enum { TAG_KIND_SHIFT = 28, TAG_DIMENSIONS = 1, TAG_ASYNC = 2, TAG_WAIT = 3, TAG_LARGE = 0xffff };
enum { MOST_CLAUSE_WORDS = 1 + DIMENSIONS + 2 };

static _Thread_local struct construct *current;
static atomic_int openacc_threads; /* that there have been */

struct construct *construct_current(void)
{
    return current;
}

void construct_prepare(struct stream *stream)
{
    if (current == NULL || current->prepared != stream)
        stream_prepare(stream);
    if (current != NULL)
        current->prepared = stream;
}

void construct_admit_thread(const struct gpu *gpu)
{
    static _Thread_local bool is_counted;
    if (!is_counted)
        openacc_threads++;
    is_counted = true;
    if (openacc_threads == 1 || gpu->context == NULL)
        return;
    /* The first thread may have begun an upload while it was alone. */
    struct stream *stream = stream_resolve(gpu, NULL);
    pthread_mutex_lock(&stream->lock);
    stream_drain(stream);
    pthread_mutex_unlock(&stream->lock);
}

bool construct_is_unobserved(void)
{
    return current != NULL && current->is_openacc && openacc_threads == 1;
}

static bool is_set_to(const char *variable, const char *value)
{
    const char *text = getenv(variable);
    return text != NULL && strncasecmp(text + strspn(text, " \t"), value, strlen(value)) == 0;
}

static void insist_on_code(void (*function)(void *), const char *symbol)
{
    void *address;
    memcpy((void *)&address, (void *)&function, sizeof address);
    if (symbol == NULL)
        quit("%s has a region with no code for NVIDIA GPUs. Compile and link it with "
             "-foffload=nvptx-none, which needs GCC's offload compiler",
             registry_find_file(address));
}

static void insist_on_gpu(void)
{
    if (gpu_count() == 0)
        quit("%s", gpu_absence());
    if (libgomp()->count_devices() == 0)
        quit(
            "this libgomp.so.1 loads no plugin for NVIDIA GPUs; use that of a GCC with offloading");
}

/* False if the program has chosen the host. */
static bool check_target(int device, void (*function)(void *), const char *symbol)
{
    if (device == OPENMP_FALSE_IF)
        return false;
    const int count = libgomp()->count_devices();
    const int number = device == OPENMP_DEFAULT_DEVICE ? libgomp()->default_device() : device;
    if (count > 0 ? number == count || number == -1 : is_set_to("OMP_TARGET_OFFLOAD", "disabled"))
        return false;
    insist_on_code(function, symbol);
    insist_on_gpu();
    if (number < 0 || number > count)
        quit("there is no device %d: the cuda backend has %d, counted from 0, and the host is %d. "
             "Check the device clause and OMP_DEFAULT_DEVICE",
             number, count, count);
    return true;
}

/* While libgomp waits for dependences, the thread may run other tasks. */
void GOMP_target_ext(int device, void (*function)(void *), size_t count, void **addresses,
                     size_t *sizes, unsigned short *kinds, unsigned flags, void **dependences,
                     void **launch)
{
    struct construct construct = {.symbol = registry_find_symbol(function), .count = count};
    struct construct *outer = current;
    const bool is_on_gpu = check_target(device, function, construct.symbol);
    current = is_on_gpu && dependences == NULL ? &construct : NULL;
    libgomp()->run_target(device, function, count, addresses, sizes, kinds, flags, dependences,
                          launch);
    current = outer;
}

/* With a GPU at hand, only the program can have chosen the host. */
static void check_parallel(void (*function)(void *), const char *symbol)
{
    const bool has_gpu = libgomp()->count_devices() > 0;
    if (has_gpu
            ? symbol != NULL || libgomp()->device_type() == DEVICE_HOST
            : is_set_to("ACC_DEVICE_TYPE", "host") || is_set_to("OMP_TARGET_OFFLOAD", "disabled"))
        return;
    insist_on_code(function, symbol);
    insist_on_gpu();
}

/* A list of queues to wait for may have any length, so it is carried out here and not passed on. */
static void read_clauses(va_list list, bool on_host, unsigned *words)
{
    int queue = OPENACC_BLOCKING;
    size_t count = 0;
    for (unsigned tag; (tag = va_arg(list, unsigned)) != 0 && !on_host;) {
        const unsigned kind = tag >> TAG_KIND_SHIFT;
        const unsigned number = (uint16_t)tag;
        if (kind == TAG_WAIT) {
            for (unsigned i = 0; i < number; i++)
                libgomp()->wait(queue, 1, va_arg(list, int));
            continue;
        }
        const size_t more = kind == TAG_ASYNC ? number == TAG_LARGE : __builtin_popcount(number);
        if ((kind != TAG_ASYNC && kind != TAG_DIMENSIONS) || count + 1 + more > MOST_CLAUSE_WORDS)
            quit("a region has a clause (%#x) that GCC 12, 13 and 14 do not write", tag);
        words[count++] = tag;
        for (size_t i = 0; i < more; i++)
            words[count++] = va_arg(list, unsigned);
        if (kind == TAG_ASYNC)
            queue = (int)(more > 0 ? words[count - 1] : number);
    }
}

/* GCC maps a firstprivate number like one in `copyin`. */
static uint64_t hash_values(size_t count, void *const *addresses, const size_t *sizes,
                            const unsigned short *kinds)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = 0;
        if ((kinds[i] & KIND_MASK) == KIND_TO && addresses[i] != NULL && sizes[i] <= sizeof word)
            memcpy(&word, addresses[i], sizes[i]);
        hash = geometry_mix(hash, word);
    }
    return hash;
}

/* libgomp aligns its table like the strictest of the variables that it allocates with it. */
static bool table_starts_allocation(size_t count, const unsigned short *kinds)
{
    for (size_t i = 0; i < count; i++) {
        if ((size_t)1 << (kinds[i] >> KIND_ALIGNMENT_SHIFT) > POOL_ALIGNMENT)
            return false;
    }
    return true;
}

static void finish(const struct construct *construct)
{
    struct stream *stream = construct->prepared;
    if (stream == NULL || !stream_blocks(stream))
        return;
    pthread_mutex_lock(&stream->lock);
    stream_drain(stream);
    if (construct->search != NULL)
        search_learn(construct->search, clock_now() - construct->launch_time);
    pthread_mutex_unlock(&stream->lock);
}

void GOACC_parallel_keyed(int flags, void (*function)(void *), size_t count, void **addresses,
                          size_t *sizes, unsigned short *kinds, ...)
{
    const bool on_host = (flags & OPENACC_TRUE_IF) == 0;
    struct construct construct = {
        .symbol = registry_find_symbol(function), .count = count, .is_openacc = true};
    if (!on_host)
        check_parallel(function, construct.symbol);
    unsigned words[MOST_CLAUSE_WORDS] = {0};
    va_list list;
    va_start(list, kinds);
    read_clauses(list, on_host, words);
    va_end(list);

    construct.values = hash_values(count, addresses, sizes, kinds);
    if (libgomp()->version > GCC_12 && count > 0 && table_starts_allocation(count, kinds))
        construct.table = alloca(count * sizeof *construct.table);
    struct construct *outer = current;
    current = on_host ? NULL : &construct;
    libgomp()->run_parallel(flags, function, count, addresses, sizes, kinds, words[0], words[1],
                            words[2], words[3], words[4], words[5], 0U);
    current = outer;
    finish(&construct);
}
