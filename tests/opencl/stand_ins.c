/* OpenCL C in place of a kernel. */
#include "tests/opencl/common.h"

static const char portable[] =
    "typedef struct { int a, b; } pair;"
    "FERRY_TEAM_KERNEL(turn, index(t), lanes(4), value(pair, p), in(int, x), out(int, y),"
    "                  shared(int, unused, 4)) {}";

static ferry_program *with_stand_in(const char *source)
{
    const ferry_stand_in stand_in = {"turn", "mine", source, FERRY_OPENCL_C};
    const ferry_program_options options = {.stand_ins = &stand_in, .stand_in_count = 1};
    ferry_program *program;
    ASSERT_OK(ferry_program_create(portable, &options, &program));
    return program;
}

TEST(a_stand_in_gets_plain_pointers_at_any_offset_and_its_own_local_memory)
{
    ferry_program *program =
        with_stand_in("struct terms { int scale, shift; };"
                      "kernel void mine(struct terms p, constant int *x, global int *restrict y)"
                      "{"
                      "    local int tile[4];"
                      "    tile[get_local_id(0)] = x[get_global_id(0)];"
                      "    barrier(CLK_LOCAL_MEM_FENCE);"
                      "    y[get_global_id(0)] = p.scale * tile[3 - get_local_id(0)] + p.shift;"
                      "}");
    ferry_kernel *turn;
    ASSERT_OK(ferry_program_kernel(program, "turn", &turn));
    const int terms[2] = {10, 1};
    int x[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    int y[11] = {0};
    ASSERT_OK(ferry_map(FERRY_SYNC, FERRY_ARRAY(x, 9), FERRY_TO));
    ASSERT_OK(ferry_map(FERRY_SYNC, FERRY_ARRAY(y, 11), FERRY_TO));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, turn, ferry_range1(0, 2), FERRY_VALUE(terms), x + 1, y + 3));
    ASSERT_OK(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(x, 9), 0));
    ASSERT_OK(ferry_unmap(FERRY_SYNC, FERRY_ARRAY(y, 11), FERRY_FROM));
    static const int expected[11] = {0, 0, 0, 41, 31, 21, 11, 81, 71, 61, 51};
    ck_assert_mem_eq(y, expected, sizeof y);
    ferry_program_release(program);
}

static const struct {
    const char *source;
    ferry_status status;
    const char *words;
} misfits[] = {
    {"kernel void other(long p, global int *x, global int *y) {}", FERRY_ERROR_NOT_FOUND, "mine"},
    {"kernel void mine(long p, global int *x) {}", FERRY_ERROR_COMPILE, "takes 2 parameters"},
    {"kernel void mine(long p, int x, global int *y) {}", FERRY_ERROR_COMPILE, "__global pointer"},
    {"kernel void mine(int p, global int *x, global int *y) {}", FERRY_ERROR_COMPILE,
     "p has another size"},
    {"kernel __attribute__((reqd_work_group_size(8, 1, 1)))"
     "void mine(long p, global int *x, global int *y) {}",
     FERRY_ERROR_COMPILE, "groups of 4"},
    {"kernel void mine(long p, global int *x, global int *y)\n{ oops; }", FERRY_ERROR_COMPILE,
     "stand-in for turn:2"},
};

TEST_EACH(a_stand_in_that_does_not_fit_is_refused, COUNT_OF(misfits))
{
    ferry_program *program = with_stand_in(misfits[variant].source);
    ferry_kernel *turn;
    ASSERT_FAILS(ferry_program_kernel(program, "turn", &turn), misfits[variant].status,
                 misfits[variant].words);
    ferry_program_release(program);
}
