/* LU by a team kernel, on any backend. */
#include "../example.h"
#include "examples/batch_lu/lu.fk.h"
#include "methods.h"

struct state {
    ferry_program *program;
    ferry_kernel *lu;
};

static void *start(int n)
{
    (void)n;
    struct state *state = allocate(1, sizeof *state);
    FERRY_OR_EXIT(ferry_program_create(lu_source, NULL, &state->program));
    FERRY_OR_EXIT(ferry_program_kernel(state->program, "lu", &state->lu));
    return state;
}

static void factor(void *context, struct batch batch)
{
    const struct state *state = context;
    FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_ASYNC, state->lu, ferry_range1(0, batch.count),
                               batch_matrices(batch), batch_pivots(batch), batch.n));
}

static void stop(void *context)
{
    struct state *state = context;
    ferry_program_release(state->program);
    free(state);
}

const struct method portable_method = {"team kernel", NULL, start, factor, stop};
