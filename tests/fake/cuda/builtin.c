/* The backend's own kernels are PTX, which nothing here can run, so these do what they describe.
 * The PTX itself is tested only on a GPU. */
#include <math.h>
#include <string.h>

#include "backends/cuda/objects.h"
#include "tests/fake/cuda/driver.h"

enum { CELL_BYTES = 16 };

static cu_pointer word_argument(const struct fake_launch *launch, int index)
{
    return *(const cu_pointer *)launch->arguments[index];
}

static void fill(const struct fake_launch *launch)
{
    const unsigned char *cell = launch->arguments[2];
    const cu_pointer end = word_argument(launch, 1);
    for (cu_pointer at = word_argument(launch, 0); at < end;) {
        if (at % CELL_BYTES == 0 && end - at >= CELL_BYTES) {
            memcpy(host_address(at), cell, CELL_BYTES);
            at += CELL_BYTES;
        } else {
            *(unsigned char *)host_address(at) = cell[at % CELL_BYTES];
            at++;
        }
    }
}

/* Blocks run in any order. */
static void copy_pieces(const struct fake_launch *launch)
{
    const struct cuda_copied_piece *pieces = launch->arguments[0];
    for (unsigned i = 0; i < launch->grid[0]; i++) {
        const struct cuda_copied_piece *piece =
            &pieces[(launch->first_block % launch->grid[0] + i) % launch->grid[0]];
        memcpy(host_address(piece->to), host_address(piece->from), piece->bytes);
    }
}

static void copy_box(const struct fake_launch *launch)
{
    const struct box_plan *plan = launch->arguments[2];
    for (uint64_t number = 0; number < plan->count; number++) {
        cu_pointer to = word_argument(launch, 0) + plan->first[BOX_TO];
        cu_pointer from = word_argument(launch, 1) + plan->first[BOX_FROM];
        uint64_t rest = number;
        for (const struct box_axis *axis = plan->axes; axis < plan->axes + plan->rank; axis++) {
            to += rest % axis->count * (uint64_t)axis->strides[BOX_TO];
            from += rest % axis->count * (uint64_t)axis->strides[BOX_FROM];
            rest /= axis->count;
        }
        if (((to | from) & (plan->unit - 1)) != 0)
            fake_abort("a strided copy moves a unit that is not aligned, which loses a GPU");
        memcpy(host_address(to), host_address(from), plan->unit);
    }
    const struct cuda_box_end *end = launch->arguments[3];
    if (end->signal != NULL && *end->arrivals != 0)
        fake_abort("a strided copy counts its blocks in a word that was never cleared");
    if (end->signal != NULL)
        __atomic_store_n(end->signal, end->ticket, __ATOMIC_RELEASE);
}

static void begin_loop(const struct fake_launch *launch)
{
    memcpy(host_address(word_argument(launch, 0)), launch->arguments[1],
           sizeof(struct cuda_loop_state));
}

#define LOAD(code, type)                                                                           \
    case FERRY_TYPE_##code:                                                                        \
        return (double)*(const type *)value;

static double load(uint32_t type, const void *value)
{
    switch (type) {
        LOAD(INT8, int8_t)
        LOAD(INT16, int16_t)
        LOAD(UINT16, uint16_t)
        LOAD(INT32, int32_t)
        LOAD(UINT32, uint32_t)
        LOAD(INT64, int64_t)
        LOAD(UINT64, uint64_t)
        LOAD(FLOAT, float)
        LOAD(DOUBLE, double)
    default:
        return *(const uint8_t *)value;
    }
}

/* A condition's handle is the address of its flag. */
static void test_loop(const struct fake_launch *launch)
{
    struct cuda_loop_state *state = host_address(word_argument(launch, 0));
    const double value = load(state->type, host_address(state->value));
    const bool holds =
        state->condition == FERRY_WHILE_ABOVE ? value > state->threshold : value != 0;
    if (++state->turns < state->limit && holds && !isnan(value))
        return;
    const ferry_stop stop = holds ? FERRY_STOP_LIMIT : FERRY_STOP_DONE;
    *(ferry_loop_result *)host_address(state->result) =
        (ferry_loop_result){state->turns, value, isnan(value) ? FERRY_STOP_NAN : stop};
    *(bool *)host_address(word_argument(launch, 1)) = false;
}

static void send_signal(const struct fake_launch *launch)
{
    __atomic_store_n((unsigned *)host_address(word_argument(launch, 0)), 1, __ATOMIC_RELEASE);
}

const struct fake_entry *builtin_find(const char *ptx, const char *name)
{
    static const struct {
        const char *name;
        struct fake_entry entry;
    } builtins[] = {{"ferry_fill", {fill, 3, {8, 8, CELL_BYTES}}},
                    {"ferry_copy_pieces",
                     {copy_pieces, 1, {CUDA_COPIED_PIECES * sizeof(struct cuda_copied_piece)}}},
                    {"ferry_signal", {send_signal, 1, {8}}},
                    {"ferry_copy_box",
                     {copy_box, 4, {8, 8, sizeof(struct box_plan), sizeof(struct cuda_box_end)}}},
                    {"ferry_loop_begin", {begin_loop, 2, {8, sizeof(struct cuda_loop_state)}}},
                    {"ferry_loop_test", {test_loop, 2, {8, 8}}}};
    if (strstr(ptx, "cudaGraphSetConditional") != NULL && strstr(ptx, "membar.sys") == NULL)
        fake_abort("a while node ends with no system fence, so the host may miss its writes");
    for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++) {
        if (strcmp(builtins[i].name, name) == 0 && strstr(ptx, name) != NULL)
            return &builtins[i].entry;
    }
    return NULL;
}
