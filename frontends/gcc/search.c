/* GCC does not tell a loop's length, so the usual choice is enough gangs for any loop. A short loop
 * then spends most of its time on gangs that have nothing to do, and more so with a reduction, for
 * which each gang takes its turn at one word. So a region that runs again and again with the same
 * arguments tries half as many, for as long as that pays. */
#include "frontends/gcc/search.h"

enum {
    RUNS_OF_TRIAL = 4,
    MOST_HALVINGS = 4,
    LONGEST_SEARCHED_NS = 2000000,
    GAIN_SHARE = 32,    /* of the time, which a halving must save */
    NOISE_NS = 20000,   /* by which a run may be late for other reasons than its work */
    MOST_SLOW_RUNS = 3, /* in a row, after which the work is taken to have grown */
    RUNS_OF_REST = 256,
};

/* Equal arguments may still point to a loop's bounds, which can grow. The usual number is then
 * the safe one. But a run may be slow only because the host was busy, so the search starts again.
 */
static void watch_choice(struct search *search, int64_t nanoseconds)
{
    search->runs = nanoseconds > search->best + search->best / 2 + NOISE_NS ? search->runs + 1 : 0;
    if (search->runs == MOST_SLOW_RUNS || nanoseconds > 2 * (int64_t)LONGEST_SEARCHED_NS) {
        search->halvings = 0;
        search->rest = RUNS_OF_REST;
    }
}

void search_learn(struct search *search, int64_t nanoseconds)
{
    if (search->rest > 0) {
        if (--search->rest == 0)
            *search = (struct search){.values = search->values};
        return;
    }
    if (search->is_over) {
        watch_choice(search, nanoseconds);
        return;
    }
    if (search->runs == 0 || nanoseconds < search->least)
        search->least = nanoseconds;
    if (++search->runs < RUNS_OF_TRIAL)
        return;
    search->runs = 0;
    if (search->halvings > 0 && search->least > search->best - search->best / GAIN_SHARE) {
        search->halvings--;
        search->is_over = true;
        return;
    }
    search->best = search->least;
    search->is_over = search->best > LONGEST_SEARCHED_NS || search->halvings == MOST_HALVINGS;
    search->halvings += !search->is_over;
}
