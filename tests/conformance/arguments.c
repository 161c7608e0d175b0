/* How a launch converts its arguments, and which it refuses. */
#include <float.h>
#include <math.h>

#include "tests/conformance/common.h"

enum {
    TINY,
    UNSIGNED_TINY,
    SMALL,
    UNSIGNED_SMALL,
    MEDIUM,
    UNSIGNED_MEDIUM,
    LARGE,
    UNSIGNED_LARGE,
    SINGLE,
    TWICE,
    SCALARS
};

static const char *const names[SCALARS] = {
    "tiny",  "unsigned_tiny",  "small",  "unsigned_small", "medium", "unsigned_medium",
    "large", "unsigned_large", "single", "twice"};

struct seen {
    int64_t whole[SINGLE];
    double real[2];
};

/* Launches `scalars` with one argument given, and zeros for the rest. */
static ferry_status pass(int parameter, ferry_arg argument, struct seen *seen)
{
    ferry_arg args[SCALARS + 2];
    for (int i = 0; i < SCALARS; i++)
        args[i] = i == parameter ? argument : FERRY_ARG(0);
    args[SCALARS] = FERRY_ARG(FERRY_ARRAY(seen->whole, SINGLE));
    args[SCALARS + 1] = FERRY_ARG(FERRY_ARRAY(seen->real, 2));
    return ferry_launch(FERRY_SYNC, kernel("scalars"), ferry_range1(0, 1), args, COUNT_OF(args));
}

static int64_t as_whole(int parameter, ferry_arg argument)
{
    struct seen seen;
    ASSERT_OK(pass(parameter, argument, &seen));
    return seen.whole[parameter];
}

static double as_real(int parameter, ferry_arg argument)
{
    struct seen seen;
    ASSERT_OK(pass(parameter, argument, &seen));
    return seen.real[parameter - SINGLE];
}

#define ASSERT_REFUSED(parameter, value)                                                           \
    ASSERT_FAILS(pass(parameter, FERRY_ARG(value), &(struct seen){.real = {0}}),                   \
                 FERRY_ERROR_ARGUMENT, "scalars", names[parameter])

TEST(scalars_of_every_size_arrive_side_by_side)
{
    struct seen seen;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("scalars"), ferry_range1(0, 1), (signed char)-1,
                           (unsigned char)2, (short)-3, (unsigned short)4, -5, 6U, -7LL, (size_t)8,
                           9.5f, 10.25, FERRY_ARRAY(seen.whole, SINGLE),
                           FERRY_ARRAY(seen.real, 2)));
    for (int i = 0; i < SINGLE; i++)
        ck_assert_int_eq(seen.whole[i], i % 2 == 0 ? -(i + 1) : i + 1);
    ASSERT(seen.real[0] == 9.5 && seen.real[1] == 10.25);
}

TEST(an_integer_converts_up_to_the_limits_of_its_parameter)
{
    const int64_t limits[][2] = {{INT8_MIN, INT8_MAX},   {0, UINT8_MAX},
                                 {INT16_MIN, INT16_MAX}, {0, UINT16_MAX},
                                 {INT32_MIN, INT32_MAX}, {0, UINT32_MAX}};
    for (int i = 0; i < LARGE; i++) {
        ck_assert_int_eq(as_whole(i, FERRY_ARG(limits[i][0])), limits[i][0]);
        ck_assert_int_eq(as_whole(i, FERRY_ARG((uint64_t)limits[i][1])), limits[i][1]);
        ASSERT_REFUSED(i, limits[i][0] - 1);
        ASSERT_REFUSED(i, limits[i][1] + 1);
        ASSERT_REFUSED(i, UINT64_MAX);
    }
    ASSERT(as_whole(LARGE, FERRY_ARG(INT64_MIN)) == INT64_MIN);
    ASSERT(as_whole(LARGE, FERRY_ARG((uint64_t)INT64_MAX)) == INT64_MAX);
    ASSERT(as_whole(UNSIGNED_LARGE, FERRY_ARG(UINT64_MAX)) == -1);
    ASSERT(as_whole(MEDIUM, FERRY_ARG((bool)true)) == 1);
    ASSERT_REFUSED(LARGE, (uint64_t)INT64_MAX + 1);
    ASSERT_REFUSED(UNSIGNED_LARGE, -1);
}

TEST(a_real_converts_to_an_integer_that_can_hold_it)
{
    ASSERT(as_whole(MEDIUM, FERRY_ARG(-3.9)) == -3);
    ASSERT(as_whole(LARGE, FERRY_ARG(-0x1p63)) == INT64_MIN);
    ASSERT(as_whole(UNSIGNED_LARGE, FERRY_ARG(0x1p63)) == INT64_MIN);
    ASSERT_REFUSED(MEDIUM, 0x1p31);
    ASSERT_REFUSED(LARGE, 0x1p63);
    ASSERT_REFUSED(UNSIGNED_LARGE, 0x1p64);
    ASSERT_REFUSED(UNSIGNED_MEDIUM, -1.0);
    ASSERT_REFUSED(MEDIUM, NAN);
    ASSERT_REFUSED(LARGE, INFINITY);
}

TEST(any_number_converts_to_a_real_that_can_hold_it)
{
    ASSERT(as_real(SINGLE, FERRY_ARG(0.1)) == (double)0.1f);
    ASSERT(as_real(SINGLE, FERRY_ARG(-2)) == -2);
    ASSERT(as_real(SINGLE, FERRY_ARG(FLT_MAX)) == (double)FLT_MAX);
    ASSERT(as_real(SINGLE, FERRY_ARG(-(double)INFINITY)) == -(double)INFINITY);
    ASSERT(isnan(as_real(SINGLE, FERRY_ARG((double)NAN))));
    ASSERT(as_real(TWICE, FERRY_ARG(0.1)) == 0.1);
    ASSERT(as_real(TWICE, FERRY_ARG(UINT64_MAX)) == 0x1p64);
    ASSERT(signbit(as_real(TWICE, FERRY_ARG(-0.0))));
    ASSERT_REFUSED(SINGLE, 1e39);
    ASSERT_REFUSED(SINGLE, -1e39);
}

TEST(each_argument_is_evaluated_once)
{
    int32_t words[2] = {0, 0};
    int32_t *next = words;
    int amount = 4;
    /* NOLINTNEXTLINE(bugprone-macro-repeated-side-effects): the rest are in sizeof or _Generic */
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ferry_range1(0, 1), FERRY_ARRAY(next++, 1),
                           amount++));
    ASSERT(next == words + 1 && amount == 5 && words[0] == 4);
}

TEST(a_wrong_count_names_the_kernel)
{
    struct array data = new_array(BUFFER, N, 0);
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, data.span), FERRY_ERROR_ARGUMENT,
                 "add", "2", "1");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, data.span, 1, 2),
                 FERRY_ERROR_ARGUMENT, "add", "2", "3");
    release_array(data);
}

TEST(a_wrong_kind_names_the_parameter)
{
    struct array data = new_array(MAPPED, N, 0);
    const int wrong = FERRY_ERROR_ARGUMENT;
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, 1, 1), wrong, "add", "data");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, FERRY_VALUE(data), 1), wrong, "data");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, data.span, data.span), wrong,
                 "amount");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, data.span, data.host), wrong,
                 "amount");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, data.span,
                              (ferry_arg){.kind = (ferry_arg_kind)0}),
                 wrong, "amount");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("total"), ALL, data.span, 0), wrong, "answer");
    ASSERT_SPAN_COUNTS(data.span, 0);
    release_array(data);
}

TEST(a_wrong_element_type_names_both_types)
{
    double doubles[4] = {0};
    float floats[4] = {0};
    struct array data = new_array(MAPPED, 4, 0);
    const ferry_range range = ferry_range1(0, 4);
    const int wrong = FERRY_ERROR_ARGUMENT;
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("saxpy"), range, 1, FERRY_ARRAY(doubles, 4),
                              FERRY_ARRAY(floats, 4)),
                 wrong, "saxpy", "argument 2", "source", "float", "double");
    ASSERT_FAILS(
        FERRY_LAUNCH(FERRY_SYNC, kernel("saxpy"), range, 1, FERRY_ARRAY(floats, 4), data.host),
        wrong, "argument 3", "target", "float", "int");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("total"), range, data.span, doubles), wrong,
                 "answer", "double");
    release_array(data);
}

TEST(an_untyped_span_suits_any_parameter_if_it_holds_whole_elements)
{
    struct array data = new_array(BUFFER, N, 0);
    const ferry_range one = ferry_range1(0, 1);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL,
                           ferry_buffer_span(data.buffer, 0, data.span.bytes), 1));
    ASSERT_FAILS(
        FERRY_LAUNCH(FERRY_SYNC, kernel("add"), one, ferry_buffer_span(data.buffer, 0, 7), 1),
        FERRY_ERROR_ARGUMENT, "data");
    ASSERT_FAILS(
        FERRY_LAUNCH(FERRY_SYNC, kernel("add"), one, ferry_buffer_span(data.buffer, 2, 8), 1),
        FERRY_ERROR_ARGUMENT, "data");
    ASSERT_SPAN_COUNTS(data.span, 1);
    release_array(data);
}

TEST(a_struct_must_have_the_size_that_the_kernel_gives_it)
{
    struct particle {
        double x;
        int32_t id;
    } right[1] = {{1, 2}};
    struct {
        double x, y, z;
    } longer[2] = {{0}};
    const ferry_range one = ferry_range1(0, 1);
    ferry_kernel *push = kernel("push");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, push, one, FERRY_ARRAY(longer, 2), FERRY_VALUE(right[0])),
                 FERRY_ERROR_ARGUMENT, "particles", "16", "24");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, push, one, FERRY_ARRAY(right, 1), FERRY_VALUE(longer[0])),
                 FERRY_ERROR_ARGUMENT, "by", "16", "24");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, push, one, FERRY_ARRAY(right, 1), 1.0),
                 FERRY_ERROR_ARGUMENT, "by");
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, push, one, FERRY_ARRAY(right, 1),
                           FERRY_VALUE((struct particle){0.5, 40})));
    ASSERT(right[0].x == 1.5 && right[0].id == 42);
}

TEST(a_launch_whose_third_array_is_refused_changes_nothing)
{
    struct array absent = new_array(PAGEABLE, N, 0);
    struct array mapped = new_array(MAPPED, N, 0);
    struct array buffer = new_array(BUFFER, N, 0);
    const ferry_span refused[] = {part_of(buffer, 1, N), FERRY_ARRAY(mapped.host + 1, N),
                                  ferry_present(absent.span),
                                  FERRY_BUFFER(buffer.buffer, float, 0, N)};
    kernel("add_arrays");
    const ferry_counter watched[] = {FERRY_COUNT_LAUNCHES, FERRY_COUNT_UPLOADS,
                                     FERRY_COUNT_MAPPINGS, FERRY_COUNT_DEVICE_BYTES_USED,
                                     FERRY_COUNT_PINNED_BYTES_USED};
    uint64_t before[COUNT_OF(watched)];
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        before[i] = settled(watched[i]);
    const ferry_event last = record(FERRY_ASYNC);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ASSERT(FERRY_LAUNCH(FERRY_ASYNC, kernel("add_arrays"), ALL, absent.span, mapped.span,
                            refused[i]) != FERRY_OK);
    ASSERT(record(FERRY_ASYNC).position == last.position);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        ck_assert_uint_eq(settled(watched[i]), before[i]);
    release_array(mapped);
    ck_assert_uint_lt(settled(FERRY_COUNT_DEVICE_BYTES_USED), before[3]);
    release_array(absent);
    release_array(buffer);
}
