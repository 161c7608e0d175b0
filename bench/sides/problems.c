/* The data and the checks of the problems that the sides share. */
#include "bench/sides/problems.h"

#include <math.h>

#include "bench/sides/data.h"

void *counters[MOST_THREADS];
struct region regions[MOST_THREADS];
struct transfer transfer;
struct vectors vectors;
struct grid grid;

static uint32_t *random_words(int thread, size_t count)
{
    uint32_t *words = side_host_array(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)random_bits((size_t)thread * count + i);
    return words;
}

static void expect_words(const uint32_t *found, int thread, size_t count, long steps)
{
    const uint32_t *first = random_words(thread, count);
    for (size_t i = 0; i < count; i++)
        expect_near("word", i, found[i], first[i] + (uint32_t)steps * STEP, 0);
}

static void prepare_counting(void)
{
    for (int thread = 0; thread < job.threads; thread++)
        counters[thread] = copy_to_device(random_words(thread, COUNTERS), COUNTER_BYTES);
    job.units *= (double)job.size;
}

static void check_counting(void)
{
    for (int thread = 0; thread < job.threads; thread++)
        expect_words(copy_to_host(counters[thread], COUNTER_BYTES), thread, COUNTERS,
                     job.repeats * job.size);
}

const struct problem counting_problem = {prepare_counting, check_counting, NULL};

enum { CHAIN_PLACES = 20, PLACE_WORDS = 4096, CHAIN_WORDS = CHAIN_PLACES * PLACE_WORDS };

uint32_t *chain_place(long link)
{
    return (uint32_t *)counters[0] + link % CHAIN_PLACES * PLACE_WORDS;
}

static void prepare_chain(void)
{
    counters[0] = copy_to_device(random_words(0, CHAIN_WORDS), CHAIN_WORDS * sizeof(uint32_t));
    job.units *= (double)job.size;
}

static void check_chain(void)
{
    const uint32_t *first = random_words(0, CHAIN_WORDS);
    const uint32_t *found = copy_to_host(counters[0], CHAIN_WORDS * sizeof(uint32_t));
    const uint32_t steps = (uint32_t)(job.repeats * job.size / CHAIN_PLACES);
    for (size_t i = 0; i < CHAIN_WORDS; i++)
        expect_near("word", i, found[i], first[i] + (i % PLACE_WORDS < COUNTERS ? steps * STEP : 0),
                    0);
}

const struct problem chain_problem = {prepare_chain, check_chain, NULL};

void region_swap(struct region *region)
{
    *region = (struct region){region->out, region->in};
}

static void prepare_regions(void)
{
    const size_t count = (size_t)job.size;
    for (int thread = 0; thread < job.threads; thread++)
        regions[thread] = (struct region){random_words(thread, count), random_words(-1, count)};
}

static void check_regions(void)
{
    for (int thread = 0; thread < job.threads; thread++)
        expect_words(regions[thread].in, thread, (size_t)job.size, job.repeats);
}

const struct problem region_problem = {prepare_regions, check_regions, NULL};

/* The source holds the random sequence from element 0, and the target from element 1, so that what
 * an earlier job left in recycled memory cannot pass for a result. */
static void prepare_transfer(size_t host_first, size_t device_first)
{
    const size_t bytes = (size_t)job.size;
    transfer = (struct transfer){side_host_array(bytes), side_device_array(bytes), bytes};
    random_fill_host(transfer.host, host_first, bytes / sizeof(double));
    random_fill_device(transfer.device, device_first, bytes / sizeof(double));
    job.units = (double)bytes;
}

static void prepare_upload(void)
{
    prepare_transfer(0, 1);
}

static void prepare_download(void)
{
    prepare_transfer(1, 0);
}

static void check_upload(void)
{
    expect_device_array(transfer.device, transfer.bytes / sizeof(double), random_real);
}

static void check_download(void)
{
    for (size_t i = 0; i < transfer.bytes / sizeof(double); i++)
        expect_near("element", i, transfer.host[i], random_real(i), 0);
}

const struct problem upload_problem = {prepare_upload, check_upload, NULL};
const struct problem download_problem = {prepare_download, check_download, NULL};

enum { FIRST_OF_B = 12345, FIRST_OF_TARGET = 777 };

static void prepare_vectors(long count, bool with_b, bool with_c)
{
    vectors = (struct vectors){
        .a = random_device_array(0, count),
        .b = with_b ? random_device_array(FIRST_OF_B, count) : NULL,
        .c = with_c ? random_device_array(FIRST_OF_TARGET, count) : NULL,
        .dot = random_device_array(FIRST_OF_TARGET, 1),
        .count = count,
    };
    job.units = (double)count * sizeof(double) * (1 + with_b + with_c);
}

static void prepare_copy(void)
{
    prepare_vectors(job.size / (long)sizeof(double), false, true);
}

static void prepare_triad(void)
{
    prepare_vectors(job.size / (long)sizeof(double), true, true);
}

static void prepare_dot(void)
{
    prepare_vectors(job.size / (long)sizeof(double), true, false);
}

static void prepare_grid_copy(void)
{
    prepare_vectors(job.size * job.size, false, true);
    job.units = 1;
}

static void check_copy(void)
{
    expect_device_array(vectors.c, (size_t)vectors.count, random_real);
}

static double triad_element(size_t index)
{
    return random_real(index) + TRIAD_FACTOR * random_real(FIRST_OF_B + index);
}

static void check_triad(void)
{
    expect_device_array(vectors.c, (size_t)vectors.count, triad_element);
}

static void check_dot(void)
{
    double sum = 0;
    for (size_t i = 0; i < (size_t)vectors.count; i++)
        sum += random_real(i) * random_real(FIRST_OF_B + i);
    expect_near("dot product", 0, *(double *)copy_to_host(vectors.dot, sizeof sum), sum, 1e-9);
}

const struct problem copy_problem = {prepare_copy, check_copy, NULL};
const struct problem triad_problem = {prepare_triad, check_triad, NULL};
const struct problem dot_problem = {prepare_dot, check_dot, NULL};
const struct problem grid_copy_problem = {prepare_grid_copy, check_copy, NULL};

void grid_swap(void)
{
    void *old = grid.u;
    grid.u = grid.v;
    grid.v = old;
}

void grid_converge(void (*repeat_sweep)(long count))
{
    do
        repeat_sweep(1);
    while (++grid.sweeps < MOST_SWEEPS && grid.change > TOLERANCE);
}

static size_t grid_cells(void)
{
    return (size_t)(grid.n * grid.n);
}

static void prepare_sweep(void)
{
    const long cells = job.size * job.size;
    grid = (struct grid){
        .u = random_device_array(0, cells), .v = random_device_array(0, cells), .n = job.size};
}

static double reference_sweep(const double *restrict u, double *restrict v)
{
    const long n = grid.n;
    double change = 0;
    for (long j = 1; j < n - 1; j++) {
        for (long at = j * n + 1; at < j * n + n - 1; at++) {
            v[at] = 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
            const double step = fabs(v[at] - u[at]);
            change = step > change ? step : change;
        }
    }
    return change;
}

static double *random_grid(void)
{
    double *cells = side_host_array(grid_cells() * sizeof *cells);
    random_fill_host(cells, 0, grid_cells());
    return cells;
}

/* What the device's u should hold. */
static double *expected_grid;
static double expected_change;

static double expected_cell(size_t index)
{
    return expected_grid[index];
}

/* The order of a mean's terms is free, and a small change keeps only its absolute precision. */
static void check_grid(void)
{
    expect_device_array(grid.u, grid_cells(), expected_cell);
    expect_near("1 + largest change", 0, 1 + grid.change, 1 + expected_change, 1e-14);
}

/* The last sweep's input is still there, so one reference sweep is enough. */
static void check_sweep(void)
{
    expected_grid = random_grid();
    expected_change =
        reference_sweep(copy_to_host(grid.v, grid_cells() * sizeof(double)), expected_grid);
    check_grid();
}

static void prepare_converge(void)
{
    prepare_sweep();
    expected_grid = random_grid();
    double *other = random_grid();
    job.units = 0;
    do {
        double *old = expected_grid;
        expected_change = reference_sweep(old, other);
        expected_grid = other;
        other = old;
        job.units++;
    } while (expected_change > TOLERANCE);
}

static void reset_converge(void)
{
    random_fill_device(grid.u, 0, grid_cells());
    grid.sweeps = 0;
}

static void check_converge(void)
{
    expect_near("sweep count", 0, (double)grid.sweeps, job.units, 0);
    check_grid();
}

const struct problem sweep_problem = {prepare_sweep, check_sweep, NULL};
const struct problem converge_problem = {prepare_converge, check_converge, reset_converge};
