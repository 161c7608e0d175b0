/* Reductions and atomics, over each type that has them. */
#include <math.h>
#include <string.h>

#include "tests/language/numbers.fk.h"
#include "tests/language/support.h"

enum { INT32, UINT32, INT64, UINT64, FLOAT, DOUBLE, TYPE_COUNT };
enum { ROWS = 9, COLUMNS = 77, COUNT = ROWS * COLUMNS };

/* Each type's terms lie around `middle`, where another type's comparison would go wrong. */
static const struct {
    const char *define;
    size_t bytes;
    long double middle;
    long double lowest;
    long double highest;
} types[TYPE_COUNT] = {
    {"T=int32_t", 4, 0, INT32_MIN, INT32_MAX},        {"T=uint32_t", 4, 0x1p31L, 0, UINT32_MAX},
    {"T=int64_t", 8, -0x1p32L, INT64_MIN, INT64_MAX}, {"T=uint64_t", 8, 0x1p63L, 0, UINT64_MAX},
    {"T=float", 4, 0, -INFINITY, INFINITY},           {"T=double", 8, 0x1p32L, -INFINITY, INFINITY},
};

union number {
    int32_t int32;
    uint32_t uint32;
    int64_t int64;
    uint64_t uint64;
    float single;
    double real;
};

static void put(int type, void *array, size_t index, long double value)
{
    union number number;
    if (type == FLOAT)
        number.single = (float)value;
    else if (type == DOUBLE)
        number.real = (double)value;
    else if (types[type].bytes == 4)
        number.uint32 = (uint32_t)(int64_t)value;
    else
        number.uint64 = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    memcpy((char *)array + index * types[type].bytes, &number, types[type].bytes);
}

static long double get(int type, const void *array, size_t index)
{
    union number number = {.uint64 = 0};
    memcpy(&number, (const char *)array + index * types[type].bytes, types[type].bytes);
    const long double readings[TYPE_COUNT] = {number.int32,  number.uint32, number.int64,
                                              number.uint64, number.single, number.real};
    return readings[type];
}

static ferry_span span_of(int type, void *array, size_t count)
{
    return ferry_host_span(array, count * types[type].bytes);
}

static ferry_kernel *kernel_over(int type, const char *name)
{
    static ferry_program *programs[TYPE_COUNT];
    if (type == DOUBLE)
        require_double();
    const ferry_program_options options = {.defines = (const char *[]){types[type].define, NULL}};
    if (programs[type] == NULL)
        programs[type] = program_of(numbers_source, &options);
    ferry_kernel *kernel;
    ASSERT_OK(ferry_program_kernel(programs[type], name, &kernel));
    return kernel;
}

struct totals {
    long double sum;
    long double least;
    long double most;
};

static struct totals reduce(int type, bool by_teams, void *x, int rows)
{
    union number targets[3];
    memset(targets, 0x55, sizeof targets);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel_over(type, by_teams ? "reduce_by_teams" : "reduce"),
                           by_teams ? ferry_range1(0, rows) : ferry_range2(0, rows, 0, COLUMNS),
                           span_of(type, x, COUNT), span_of(type, targets, 1), COLUMNS,
                           span_of(type, targets + 1, 1), span_of(type, targets + 2, 1)));
    return (struct totals){get(type, targets, 0), get(type, targets + 1, 0),
                           get(type, targets + 2, 0)};
}

/* COUNT is odd, so an unsigned sum wraps round to one `middle`. */
TEST_EACH(flat_and_team_reductions_agree_with_a_loop, TYPE_COUNT)
{
    const long double middle = types[variant].middle;
    const bool wraps = variant == UINT32 || variant == UINT64;
    union number x[COUNT];
    long double sum = wraps ? middle : middle * COUNT;
    for (int i = 0; i < COUNT; i++) {
        const int offset = (i * 37 + 11) % COUNT - 300;
        put(variant, x, (size_t)i, middle + offset);
        sum += offset;
    }
    for (int by_teams = 0; by_teams < 2; by_teams++) {
        const struct totals totals = reduce(variant, by_teams, x, ROWS);
        ASSERT(totals.sum == sum);
        ASSERT(totals.least == middle - 300 && totals.most == middle + COUNT - 301);
    }
}

TEST_EACH(an_empty_range_stores_the_identities, TYPE_COUNT)
{
    union number x[COUNT];
    memset(x, 0, sizeof x);
    const struct totals none = reduce(variant, false, x, 0);
    ASSERT(none.sum == 0 && none.least == types[variant].highest);
    ASSERT(none.most == types[variant].lowest);
}

TEST_EACH(terms_of_one_sign_do_not_meet_zero, TYPE_COUNT)
{
    for (int term = types[variant].lowest < 0 ? -5 : 5; term <= 5; term += 10) {
        union number x[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            put(variant, x, i, term);
        const struct totals totals = reduce(variant, false, x, ROWS);
        ASSERT(totals.least == term && totals.most == term);
    }
}

TEST_EACH(a_nan_anywhere_wins_the_minimum_and_maximum, 2)
{
    const int type = FLOAT + variant;
    static const size_t places[] = {0, 1, 16, COLUMNS - 1, COUNT / 2, COUNT - 1};
    for (size_t k = 0; k < 2 * COUNT_OF(places); k++) {
        union number x[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            put(type, x, i, i == places[k / 2] ? NAN : (float)i);
        const struct totals totals = reduce(type, k % 2, x, ROWS);
        ASSERT_THAT(isnan(totals.least) && isnan(totals.most), "a NaN at %zu is lost",
                    places[k / 2]);
    }
}

TEST_EACH(atomics_lose_no_update, TYPE_COUNT)
{
    enum { TURNS = 3000, TRIANGLE = TURNS * (TURNS + 1) / 2 };
    union number cells[8];
    memset(cells, 0, sizeof cells);
    put(variant, cells, 1, types[variant].highest);
    put(variant, cells, 2, types[variant].lowest);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel_over(variant, "contend"), ferry_range1(0, TURNS),
                           span_of(variant, cells, 8)));
    ASSERT(get(variant, cells, 0) == TURNS && get(variant, cells, 7) == TRIANGLE - TURNS);
    ASSERT(get(variant, cells, 1) == 1 && get(variant, cells, 2) == TURNS);
    ASSERT(get(variant, cells, 3) + get(variant, cells, 4) == TRIANGLE);
    ASSERT(get(variant, cells, 5) >= 1 && get(variant, cells, 6) == 1);
}

TEST_EACH(an_atomic_minimum_and_maximum_keep_a_nan, 2)
{
    const int type = FLOAT + variant;
    union number cells[8];
    memset(cells, 0, sizeof cells);
    put(type, cells, 1, NAN);
    put(type, cells, 2, NAN);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel_over(type, "contend"), ferry_range1(0, 10),
                           span_of(type, cells, 8)));
    ASSERT(isnan(get(type, cells, 1)) && isnan(get(type, cells, 2)));
}

TEST_EACH(atomics_work_on_a_teams_shared_array, TYPE_COUNT)
{
    enum { TEAMS = 5, RESULTS = 3 * TEAMS };
    static const int expected[] = {150, 1, 100};
    union number results[RESULTS];
    memset(results, 0, sizeof results);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel_over(variant, "contend_in_team"),
                           ferry_range1(0, TEAMS), span_of(variant, results, RESULTS)));
    for (size_t i = 0; i < RESULTS; i++)
        ASSERT(get(variant, results, i) == expected[i % 3]);
}
