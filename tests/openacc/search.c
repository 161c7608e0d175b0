/* The search for a region's number of gangs, on made-up times. */
#include "frontends/gcc/search.h"

#include "tests/support/test.h"

enum { BEST_HALVINGS = 3, BEST_NS = 40000, SETTLING_RUNS = 300 };

static void run_short_loop(struct search *search, int runs)
{
    static const int64_t times[] = {130000, 90000, 60000, BEST_NS, 50000};
    for (int run = 0; run < runs; run++)
        search_learn(search, times[search->halvings]);
}

static struct search settled_search(void)
{
    struct search search = {.values = 7};
    run_short_loop(&search, SETTLING_RUNS);
    ASSERT(search.halvings == BEST_HALVINGS);
    return search;
}

TEST(the_fastest_number_stays_through_a_few_late_runs)
{
    struct search search = settled_search();
    for (int run = 0; run < 1000; run++) {
        search_learn(&search, run % 3 == 0 ? BEST_NS : 10 * BEST_NS);
        ASSERT(search.halvings == BEST_HALVINGS);
    }
}

TEST(the_fastest_number_comes_back_after_the_host_has_stalled)
{
    struct search search = settled_search();
    search_learn(&search, 10000000);
    ASSERT(search.halvings == 0);
    run_short_loop(&search, SETTLING_RUNS);
    ASSERT(search.halvings == BEST_HALVINGS && search.values == 7);

    for (int run = 0; run < 3; run++)
        search_learn(&search, 200000);
    ASSERT(search.halvings == 0);
    run_short_loop(&search, SETTLING_RUNS);
    ASSERT(search.halvings == BEST_HALVINGS);
}

TEST(a_loop_that_grows_gets_the_usual_number_for_nearly_all_its_runs)
{
    struct search search = settled_search();
    int slow_runs = 0;
    for (int run = 0; run < 1000; run++) {
        slow_runs += search.halvings > 0;
        search_learn(&search, INT64_C(200000) << search.halvings);
    }
    ASSERT(search.halvings == 0 && slow_runs < 10);
}
