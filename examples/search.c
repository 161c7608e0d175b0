/* Finds the smallest number whose Collatz sequence takes at least a given number of steps. The
 * device repeats a recorded search until some index finds one, with no word from the host. */
#include "example.h"
#include "examples/search.fk.h"

#include <ferry.h>

enum { WINDOW = 16384, MOST_TURNS = 1000 };

static int64_t search_on_host(long wanted)
{
    for (int64_t number = 1;; number++) {
        long steps = 0;
        for (int64_t x = number; x != 1; steps++)
            x = x % 2 == 0 ? x / 2 : 3 * x + 1;
        if (steps >= wanted)
            return number;
    }
}

int main(int argc, char **argv)
{
    check_usage(argc, argv, 1, "search [steps]");
    const long wanted = argument(argc, argv, 1, "steps", 400, 1, 600);
    announce_device();

    ferry_program *program = NULL;
    ferry_kernel *scan = NULL;
    ferry_kernel *move_on = NULL;
    FERRY_OR_EXIT(ferry_program_create(search_source, NULL, &program));
    FERRY_OR_EXIT(ferry_program_kernel(program, "scan", &scan));
    FERRY_OR_EXIT(ferry_program_kernel(program, "move_on", &move_on));

    /* A recording keeps its scalars, so what changes from turn to turn lives on the device. */
    struct {
        int64_t start, found, searching;
    } state = {.start = 1};
    FERRY_OR_EXIT(ferry_map(FERRY_ASYNC, FERRY_ARRAY(&state, 1), FERRY_TO));
    const ferry_span start = ferry_present(FERRY_ARRAY(&state.start, 1));
    const ferry_span found = ferry_present(FERRY_ARRAY(&state.found, 1));
    const ferry_span searching = ferry_present(FERRY_ARRAY(&state.searching, 1));

    ferry_graph *turn = NULL;
    FERRY_OR_EXIT(ferry_graph_begin(FERRY_ASYNC));
    FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, scan, ferry_range1(0, WINDOW), start, wanted, found));
    FERRY_OR_EXIT(
        FERRY_LAUNCH(FERRY_ASYNC, move_on, ferry_range1(0, 1), found, WINDOW, start, searching));
    FERRY_OR_EXIT(ferry_graph_end(FERRY_ASYNC, &turn));

    ferry_loop_result result;
    const ferry_loop loop = {
        .value = searching, .condition = FERRY_WHILE_NONZERO, .limit = MOST_TURNS};
    FERRY_OR_EXIT(ferry_graph_loop(FERRY_ASYNC, turn, loop, &result));
    const int64_t expected = search_on_host(wanted); /* meanwhile */
    FERRY_OR_EXIT(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(&state, 1), FERRY_FROM));
    ferry_graph_release(turn);
    ferry_program_release(program);

    printf("%lld is the first to take %ld steps or more; found in turn %lld\n",
           (long long)state.found, wanted, (long long)result.turns);
    return verdict(result.stop == FERRY_STOP_DONE && state.found == expected);
}
