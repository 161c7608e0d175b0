/* Hand-written CUDA C and PTX in place of a kernel. */
#include "tests/cuda/common.h"

static const char portable[] =
    "FERRY_KERNEL(set, index(i), value(int, x), inout(int, a)) { a[i] = -1; }";

#define PTX_HEAD ".version 6.0\n.target sm_50\n.address_size 64\n"

static const char set_first[] =
    PTX_HEAD ".visible .entry set(.param .u32 x_in, .param .u64 a_in) {\n"
             "    .reg .b32 x; .reg .b64 a;\n"
             "    ld.param.u32 x, [x_in]; ld.param.u64 a, [a_in];\n"
             "    st.global.u32 [a], x;\n"
             "}\n";

/* Stores what the stand-in wrote, if it builds. */
static ferry_status run(ferry_language language, const char *entry, const char *source, int *value)
{
    const ferry_stand_in stand_in = {"set", entry, source, language};
    const ferry_program_options options = {.stand_ins = &stand_in, .stand_in_count = 1};
    ferry_program *program;
    ferry_kernel *kernel;
    ASSERT_OK(ferry_program_create(portable, &options, &program));
    const ferry_status status = ferry_program_kernel(program, "set", &kernel);
    if (status == FERRY_OK)
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel, ferry_range1(0, 1), 7, FERRY_ARRAY(value, 1)));
    ferry_program_release(program);
    return status;
}

TEST(ptx_and_a_function_with_a_mangled_name_run_in_the_kernels_place)
{
    int value = 0;
    ASSERT_OK(run(FERRY_PTX, NULL, set_first, &value));
    ASSERT(value == 7);
    ASSERT_OK(
        run(FERRY_CUDA_C, "times", "__global__ void times(int x, int *a) { *a = 3 * x; }", &value));
    ASSERT(value == 21);
}

TEST(a_stand_in_with_other_parameters_is_refused)
{
    int value = 0;
    primary_context();
    if (cuda.cuFuncGetParamInfo == NULL)
        test_skip("the driver cannot list a function's parameters");
    ASSERT_FAILS(run(FERRY_CUDA_C, NULL, "__global__ void set(long x, int *a) {}", &value),
                 FERRY_ERROR_COMPILE, "parameter 1 (x)", "8 bytes");
    ASSERT_FAILS(run(FERRY_CUDA_C, NULL, "__global__ void set(int x) {}", &value),
                 FERRY_ERROR_COMPILE, "lacks parameter 2 (a)");
    ASSERT_FAILS(run(FERRY_CUDA_C, NULL, "__global__ void set(int x, int *a, int n) {}", &value),
                 FERRY_ERROR_COMPILE, "more than");
}

TEST(bad_ptx_gets_the_assemblers_message)
{
    int value = 0;
    ASSERT_FAILS(run(FERRY_PTX, NULL, PTX_HEAD ".entry set() { frobnicate; }", &value),
                 FERRY_ERROR_COMPILE, "stand-in for set", "frobnicate");
    ASSERT_FAILS(run(FERRY_PTX, "absent", set_first, &value), FERRY_ERROR_COMPILE,
                 "no entry absent");
}
