/* Flat kernels: indices, values, structs, helpers and names. */
#include <float.h>
#include <math.h>

#include "tests/language/flat.fk.h"
#include "tests/language/particle.h"
#include "tests/language/support.h"

enum { COUNT = 1003 };

static ferry_kernel *flat(const char *name)
{
    return kernel_of(flat_source, name);
}

TEST(each_index_of_a_shifted_box_runs_once)
{
    enum { LAYERS = 5, ROWS = 7, COLUMNS = 131 };
    static int64_t cells[LAYERS * ROWS * COLUMNS];
    const ferry_range box = ferry_range3(-2, LAYERS - 2, 5, ROWS + 5, -1, COLUMNS - 1);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, flat("place"), box, ALL(cells), ROWS, COLUMNS));
    const int64_t *cell = cells;
    for (int64_t k = -2; k < LAYERS - 2; k++)
        for (int64_t j = 5; j < ROWS + 5; j++)
            for (int64_t i = -1; i < COLUMNS - 1; i++)
                ASSERT(*cell++ == k * 1000000 + j * 1000 + i);
}

TEST(return_ends_one_index)
{
    int x[COUNT] = {0};
    int count = -1;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, flat("skip_odd"), ferry_range1(0, COUNT), ALL(x), &count));
    ck_assert_int_eq(count, (COUNT + 1) / 2);
    for (int i = 0; i < COUNT; i++)
        ASSERT(x[i] == 1 - i % 2);
}

TEST(each_index_has_its_own_local_array)
{
    int x[COUNT];
    int y[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = i;
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_SYNC, flat("local_array"), ferry_range1(0, COUNT), ALL(x), ALL(y)));
    for (int i = 0; i < COUNT; i++)
        ASSERT(y[i] == (i % 2 == i / 2 % 2 ? i : -i));
}

TEST(arrays_may_be_one_and_the_same)
{
    int x[COUNT] = {0};
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_SYNC, flat("through_both"), ferry_range1(0, COUNT), ALL(x), ALL(x)));
    for (int i = 0; i < COUNT; i++)
        ASSERT(x[i] == 7);
}

TEST(structs_pass_by_value_and_in_arrays)
{
    particle all[9];
    for (int i = 0; i < 9; i++)
        all[i] = (particle){(int8_t)i, {(float)i, 0, 1}, i, 1};
    const particle by = {-3, {1, 2, 3}, INT64_C(1) << 40, 0x8000};
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_SYNC, flat("move"), ferry_range1(0, 9), ALL(all), FERRY_VALUE(by)));
    for (int i = 0; i < 9; i++) {
        ASSERT(all[i].kind == i - 3 && all[i].serial == by.serial + i && all[i].flags == 0x8001);
        ASSERT(all[i].position[0] == (float)i + 1 && all[i].position[2] == 4);
    }
}

TEST(a_struct_has_the_hosts_layout)
{
    int facts[4];
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, flat("layout"), ferry_range1(0, 1), ALL(facts)));
    ASSERT(facts[0] == sizeof(particle) && facts[1] == offsetof(particle, position));
    ASSERT(facts[2] == offsetof(particle, serial) && facts[3] == offsetof(particle, flags));
}

TEST(a_struct_of_another_size_is_refused)
{
    struct {
        float position[3];
    } other[8] = {{{0}}};
    particle all[1] = {{0}};
    const ferry_range one = ferry_range1(0, 1);
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, flat("move"), one, ALL(other), FERRY_VALUE(all[0])),
                 FERRY_ERROR_ARGUMENT, "(all)", "32", "12");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, flat("move"), one, ALL(all), FERRY_VALUE(other[0])),
                 FERRY_ERROR_ARGUMENT, "(by)", "32", "12");
}

TEST(a_helper_takes_global_constant_and_private_pointers)
{
    const float x[] = {1, 2, 3, 4};
    float y[4] = {0};
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, flat("filter"), ferry_range1(1, 3), ALL(x), ALL(y)));
    ASSERT(y[0] == 0 && y[1] == 321 && y[2] == 432 && y[3] == 0);
}

TEST(values_of_every_width_arrive)
{
    const int64_t sent[] = {-128, 255, -32768, 65535, UINT32_MAX, 1, INT64_C(1) << 33};
    int64_t all[7];
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, flat("widen"), ferry_range1(0, 1), sent[0], sent[1], sent[2],
                           sent[3], sent[4], (bool)true, sent[6], ALL(all)));
    ck_assert_mem_eq(all, sent, sizeof sent);
}

TEST(tags_and_builtins_are_free_as_names)
{
    const int in[] = {1, 2};
    int out[2];
    const ferry_range both = ferry_range1(0, 2);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, flat("dot"), both, ALL(in), ALL(out), 10, 3));
    ASSERT(out[0] == 13 && out[1] == 23);
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, flat("dot"), both, ALL(in), ALL(out), ALL(in), 3),
                 FERRY_ERROR_ARGUMENT, "(step)");
}

TEST(a_kernel_knows_its_target)
{
    int which[1];
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, flat("target"), ferry_range1(0, 1), ALL(which)));
    ck_assert_int_eq(*which, backend_is("cpu") + 2 * backend_is("cuda") + 3 * backend_is("opencl"));
}

TEST(the_c_headers_constants_are_there)
{
    const int64_t expected[] = {
        INT8_MIN, UINT16_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_C(1) << 40,
        INT_MAX,  8,          4,         4,          -1,        3};
    int64_t whole[COUNT_OF(expected)];
    float real[8];
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_SYNC, flat("constants"), ferry_range1(0, 1), ALL(whole), ALL(real)));
    ck_assert_mem_eq(whole, expected, sizeof expected);
    ASSERT(real[0] == FLT_MAX && real[1] == FLT_EPSILON && isinf(real[2]) &&
           real[3] == (float)M_PI);
    for (size_t i = 4; i < COUNT_OF(real); i++)
        ASSERT(isnan(real[i]));
}
