/* The geometry of a region. */
#include "frontends/gcc/geometry.h"

#include "frontends/common/report.h"
#include "frontends/gcc/libgomp.h"

enum {
    MOST_BLOCKS_OF_SM = 32,
    MOST_WIDE_WORKERS = 15, /* of more than a warp, since each needs one of 16 barriers */
    USUAL_WAVES = 2,
    USUAL_TEAM_WARPS = 8,
};

enum {
    CLAUSE_DEVICE_MASK = 0x7f,
    CLAUSE_HAS_WORD = 0x80,
    CLAUSE_KIND_SHIFT = 8,
    CLAUSE_VALUE_SHIFT = 16,
    CLAUSE_TEAMS = 1,
    CLAUSE_THREADS = 2,
};

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static unsigned most(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

static unsigned resident_blocks(const struct kernel *kernel, unsigned threads)
{
    const unsigned multiprocessors = (unsigned)kernel->gpu->info->cores;
    const unsigned each = kernel->function.resident_threads / multiprocessors / threads;
    return most(least(each, MOST_BLOCKS_OF_SM), 1) * multiprocessors;
}

/* The fewest blocks that fill a multiprocessor. */
static unsigned choose_workers(const struct kernel *kernel, unsigned lanes)
{
    const unsigned limit = kernel->function.most_threads;
    const unsigned room =
        most(kernel->function.resident_threads / (unsigned)kernel->gpu->info->cores, 1);
    const unsigned workers = most(room / ((room + limit - 1) / limit) / lanes, 1);
    return lanes > WARP ? least(workers, MOST_WIDE_WORKERS) : workers;
}

bool geometry_of_gangs(const struct kernel *kernel, const unsigned *given,
                       const struct search *search, struct ferry_region *region)
{
    unsigned chosen[DIMENSIONS];
    for (unsigned i = 0; i < DIMENSIONS; i++) {
        chosen[i] = kernel->entry->dimensions[i] > 0 ? kernel->entry->dimensions[i] : given[i];
        if (chosen[i] == 0)
            chosen[i] = i == LANES ? WARP : (unsigned)libgomp()->default_dimension(i);
    }
    region->threads = chosen[LANES];
    region->rows = chosen[WORKERS] > 0 ? chosen[WORKERS] : choose_workers(kernel, chosen[LANES]);
    const unsigned most_workers = least(kernel->function.most_threads / region->threads,
                                        region->threads > WARP ? MOST_WIDE_WORKERS : WARP);
    if (region->rows > most_workers)
        quit("the region %s asks for %u workers of %u lanes, but the GPU can give it %u such "
             "workers; lower num_workers or vector_length",
             kernel->name, region->rows, region->threads, most_workers);
    if (chosen[GANGS] > INT32_MAX)
        quit("the region %s asks for %d gangs; num_gangs must be positive", kernel->name,
             (int)chosen[GANGS]);
    region->blocks = chosen[GANGS];
    if (region->blocks > 0)
        return false;
    const unsigned threads = region->threads * region->rows;
    region->blocks = USUAL_WAVES * resident_blocks(kernel, threads) * most(threads / WARP, 1);
    if (search != NULL)
        region->blocks = most(region->blocks >> search->halvings, 1);
    return search != NULL;
}

/* The device code runs more teams than there are blocks by itself, one after another. */
void geometry_of_teams(const struct kernel *kernel, void *const *launch,
                       struct ferry_region *region)
{
    unsigned teams = 0;
    unsigned warps = 0;
    while (launch != NULL && *launch != NULL) {
        const intptr_t clause = (intptr_t)*launch++;
        const intptr_t value =
            (clause & CLAUSE_HAS_WORD) != 0 ? (intptr_t)*launch++ : clause >> CLAUSE_VALUE_SHIFT;
        const unsigned count = value <= 0 ? 0 : value > INT32_MAX ? INT32_MAX : (unsigned)value;
        const uint8_t kind =
            (clause & CLAUSE_DEVICE_MASK) == 0 ? (uint8_t)(clause >> CLAUSE_KIND_SHIFT) : 0;
        teams = kind == CLAUSE_TEAMS ? count : teams;
        warps = kind == CLAUSE_THREADS ? count : warps;
    }
    region->threads = WARP;
    region->rows =
        least(warps > 0 ? warps : USUAL_TEAM_WARPS, kernel->function.most_threads / WARP);
    region->blocks =
        least(teams > 0 ? teams : INT32_MAX, resident_blocks(kernel, WARP * region->rows));
    region->shared_bytes = kernel->shared_bytes;
}
