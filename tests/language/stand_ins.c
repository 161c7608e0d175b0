/* Hand-written kernels. Each stores other numbers than its portable kernel, to show which ran. */
#include "tests/language/support.h"

enum { ROWS = 3, COLUMNS = 301, COUNT = ROWS * COLUMNS };

/* clang-format off */
static const char source[] = FERRY_SOURCE(
    FERRY_KERNEL(grid, index(j, i), value(int, columns), in(int, x), out(int, y))
    {
        y[j * columns + i] = x[j * columns + i];
    }
    FERRY_TEAM_KERNEL(teams, index(t), lanes(8), shared(int, unused, 8), out(int, y))
    {
        FERRY_FOR_LANES(k, 8) y[t * 8 + k] = 0;
    }
    FERRY_KERNEL(answer, index(i), out(int, x)) { x[i] = 1; }
    FERRY_KERNEL(total, index(i), reduce_sum(int, sum)) { *sum += 1; });

static const ferry_stand_in by_hand[] = {
    {"grid", "my_grid", FERRY_SOURCE(
        extern "C" __global__ void my_grid(int columns, const int *x, int *y)
        {
            int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y;
            if (i < columns) y[j * columns + i] = x[j * columns + i] + 1000 * (j + 1);
        }), FERRY_CUDA_C},
    {"grid", "my_grid", FERRY_SOURCE(
        __kernel void my_grid(int columns, __global const int *x, __global int *y)
        {
            int i = get_global_id(0), j = get_global_id(1);
            if (i < columns) y[j * columns + i] = x[j * columns + i] + 1000 * (j + 1);
        }), FERRY_OPENCL_C},
    {"teams", NULL, FERRY_SOURCE(
        extern "C" __global__ void teams(int *y)
        {
            __shared__ int own[8];
            own[threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x;
            __syncthreads();
            y[blockIdx.x * 8 + threadIdx.x] = own[7 - threadIdx.x];
        }), FERRY_CUDA_C},
    {"teams", NULL, FERRY_SOURCE(
        __kernel void teams(__global int *y)
        {
            __local int own[8];
            own[get_local_id(0)] = get_group_id(0) * get_local_size(0) + get_local_id(0);
            barrier(CLK_LOCAL_MEM_FENCE);
            y[get_global_id(0)] = own[7 - get_local_id(0)];
        }), FERRY_OPENCL_C},
};
/* clang-format on */

static const ferry_program_options with_stand_ins = {.stand_ins = by_hand,
                                                     .stand_in_count = COUNT_OF(by_hand)};

/* The arrays are parts of a mapping, so that they begin at an odd offset. */
TEST(a_flat_stand_in_runs_on_its_own_backend)
{
    static int both[1 + 2 * COUNT];
    int *x = both + 1;
    int *y = x + COUNT;
    for (int i = 0; i < COUNT; i++)
        x[i] = i;
    ferry_program *program = program_of(source, &with_stand_ins);
    ferry_kernel *grid;
    ASSERT_OK(ferry_program_kernel(program, "grid", &grid));
    ASSERT_OK(ferry_map(FERRY_SYNC, ALL(both), FERRY_TO));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, grid, ferry_range2(0, ROWS, 0, COLUMNS), COLUMNS,
                           FERRY_ARRAY(x, COUNT), FERRY_ARRAY(y, COUNT)));
    ASSERT_OK(ferry_unmap(FERRY_SYNC, ALL(both), FERRY_FROM));
    const int mark = backend_is("cpu") ? 0 : 1000;
    for (int i = 0; i < COUNT; i++)
        ASSERT(y[i] == i + mark * (i / COLUMNS + 1));
    ck_assert_int_eq(answer_of(program), 1);
}

TEST(a_team_stand_in_gets_the_kernels_lanes)
{
    ferry_program *program = program_of(source, &with_stand_ins);
    ferry_kernel *teams;
    int y[5 * 8];
    ASSERT_OK(ferry_program_kernel(program, "teams", &teams));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, teams, ferry_range1(0, 5), ALL(y)));
    for (int i = 0; i < 5 * 8; i++)
        ASSERT(y[i] == (backend_is("cpu") ? 0 : i ^ 7));
    ferry_program_release(program);
}

TEST(ptx_stands_in_on_cuda_alone)
{
    static const ferry_stand_in ptx = {"answer", NULL,
                                       ".version 7.0\n.target sm_52\n.address_size 64\n"
                                       ".visible .entry answer(.param .u64 x)\n{\n"
                                       ".reg .b64 %address;\n"
                                       "ld.param.u64 %address, [x];\n"
                                       "st.u32 [%address], 2;\n"
                                       "ret;\n}\n",
                                       FERRY_PTX};
    const ferry_program_options options = {.stand_ins = &ptx, .stand_in_count = 1};
    ck_assert_int_eq(answer_of(program_of(source, &options)), backend_is("cuda") ? 2 : 1);
}

TEST(a_range_that_a_stand_in_cannot_cover_is_refused)
{
    if (backend_is("cpu"))
        test_skip("the CPU takes no stand-ins");
    ferry_program *program = program_of(source, &with_stand_ins);
    ferry_kernel *grid;
    int x[8] = {0};
    int y[8];
    ASSERT_OK(ferry_program_kernel(program, "grid", &grid));
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, grid, ferry_range2(0, 1, 1, 8), 8, ALL(x), ALL(y)),
                 FERRY_ERROR_UNSUPPORTED, "grid", "from 0");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, grid, ferry_range2(0, 65536, 0, 1), 0, ALL(x), ALL(y)),
                 FERRY_ERROR_LIMIT, "grid", "65535");
    ck_assert_int_eq(answer_of(program), 1);
}

static ferry_status try_stand_in(ferry_stand_in stand_in)
{
    const ferry_program_options options = {.stand_ins = &stand_in, .stand_in_count = 1};
    return try_kernel(source, &options, stand_in.kernel != NULL ? stand_in.kernel : "answer");
}

TEST(a_stand_in_that_does_not_compile_is_reported)
{
    if (backend_is("cpu"))
        test_skip("the CPU takes no stand-ins");
    const ferry_language language = backend_is("cuda") ? FERRY_CUDA_C : FERRY_OPENCL_C;
    ASSERT_FAILS(try_stand_in((ferry_stand_in){"answer", NULL, "no_such_type x;", language}),
                 FERRY_ERROR_COMPILE, "no_such_type");
}

TEST(a_mistaken_stand_in_is_refused_even_on_another_backend)
{
    const ferry_language other = backend_is("cuda") ? FERRY_OPENCL_C : FERRY_CUDA_C;
    ASSERT_FAILS(try_stand_in((ferry_stand_in){"total", NULL, "", other}), FERRY_ERROR_UNSUPPORTED,
                 "total", "reduction sum");
    ASSERT_FAILS(try_stand_in((ferry_stand_in){"gird", NULL, "", other}), FERRY_ERROR_NOT_FOUND,
                 "stand-in", "gird", "grid");
    ASSERT_FAILS(try_stand_in((ferry_stand_in){NULL, NULL, "", other}), FERRY_ERROR_ARGUMENT,
                 "needs a kernel");
    ASSERT_FAILS(try_stand_in((ferry_stand_in){"grid", "a b", "", other}), FERRY_ERROR_ARGUMENT,
                 "\"a b\"");
    ASSERT_FAILS(try_stand_in((ferry_stand_in){.kernel = "grid", .source = ""}),
                 FERRY_ERROR_ARGUMENT, "language");
    const ferry_stand_in twice[] = {by_hand[0], by_hand[0]};
    const ferry_program_options options = {.stand_ins = twice, .stand_in_count = 2};
    ASSERT_FAILS(try_kernel(source, &options, "grid"), FERRY_ERROR_ARGUMENT, "two stand-ins");
}
