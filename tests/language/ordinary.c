/* Ordinary C means the same on every backend. tests/differential does this for expressions. */
#include <math.h>
#include <string.h>

#include "tests/language/ordinary.fk.h"
#include "tests/language/support.h"

TEST(a_name_that_a_compiler_has_taken_is_the_programs)
{
    int failed[1] = {0};
    ferry_kernel *names = kernel_of(ordinary_source, "names");
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, names, ferry_range1(0, 1), 2, ALL(failed)));
    ck_assert_int_eq(*failed, -1);
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, names, ferry_range1(0, 1), ALL(failed), ALL(failed)),
                 FERRY_ERROR_ARGUMENT, "(new)");
    int x[1] = {5};
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_SYNC, kernel_of(ordinary_source, "min"), ferry_range1(0, 1), ALL(x)));
    ck_assert_int_eq(*x, 1);
}

TEST(enums_constants_and_literals_are_as_in_c)
{
    enum { BOTH = 7 } given = BOTH;
    enum { BACK = -1 } steps[1] = {BACK};
    const long long big[1] = {-1};
    int failed[1] = {0};
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel_of(ordinary_source, "plain_c"), ferry_range1(0, 1), 1,
                           given, ALL(steps), ALL(big), ALL(failed)));
    ck_assert_int_eq(*failed, -1);
}

TEST(an_enum_may_come_as_a_struct_or_as_either_integer)
{
    ferry_kernel *kernel = kernel_of(ordinary_source, "plain_c");
    const enum { BOTH = 7 } given = BOTH;
    const enum { BACK = -1 } steps[1] = {BACK};
    const unsigned bits[1] = {(unsigned)BACK};
    const float reals[1] = {BACK};
    const long long big[1] = {-1};
    for (int turn = 0; turn < 2; turn++) {
        int failed[1] = {0};
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel, ferry_range1(0, 1), 1, FERRY_VALUE(given),
                               turn == 0 ? ALL(steps) : ALL(bits), ALL(big), ALL(failed)));
        ck_assert_int_eq(*failed, -1);
    }
    int unused[1];
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel, ferry_range1(0, 1), 1, given, ALL(reals),
                              ALL(big), ALL(unused)),
                 FERRY_ERROR_ARGUMENT, "enum step", "float");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel, ferry_range1(0, 1), FERRY_VALUE(given), given,
                              ALL(steps), ALL(big), ALL(unused)),
                 FERRY_ERROR_ARGUMENT, "(one)");
}

TEST(the_headers_are_whole)
{
    int failed[1] = {0};
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel_of(ordinary_source, "headers"), ferry_range1(0, 1),
                           2.5, ALL(failed)));
    ck_assert_int_eq(*failed, -1);
}

TEST(a_nan_made_from_a_constant_is_passed_on)
{
    float r[9] = {0};
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel_of(ordinary_source, "made_nan"), ferry_range1(0, 1),
                           ALL(r)));
    for (size_t i = 0; i < COUNT_OF(r); i++)
        ASSERT_THAT(isnan(r[i]), "result %zu is %g", i, r[i]);
}

/* Fused, the difference would be the error of one product. */
TEST(the_pragma_keeps_products_apart_from_sums)
{
    static const char source[] =
        "FERRY_KERNEL(cross, index(i), in(float, a), in(float, b), out(float, r))\n"
        "{\n#pragma STDC FP_CONTRACT OFF\n    *r = a[0] * b[1] - a[1] * b[0];\n}\n";
    ferry_program *program = program_of(source, NULL);
    ferry_kernel *cross;
    const float a[2] = {0.1f, 0.7f};
    const float b[2] = {0.1f, 0.7f};
    float r[1] = {1};
    ASSERT_OK(ferry_program_kernel(program, "cross", &cross));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, cross, ferry_range1(0, 1), ALL(a), ALL(b), ALL(r)));
    ASSERT(*r == 0);
    ferry_program_release(program);
}

TEST_EACH(a_refused_type_gets_one_short_line, 2)
{
    static const char *const sources[] = {
        "\nFERRY_KERNEL(k, index(i), reduce_sum(short, s)) {}",
        "\nFERRY_KERNEL(k, index(i), inout(short, s)) { ferry_atomic_add(s, 1); }"};
    ASSERT_FAILS(try_kernel(sources[variant], &(ferry_program_options){.name = "k.fk"}, "k"),
                 FERRY_ERROR_COMPILE, "64-bit integer");
    const char *log = strchr(ferry_error_message(), '\n') + 1;
    ASSERT_THAT(strchr(log, '\n') == NULL && strlen(log) < 200, "%s", log);
}

TEST(an_error_has_the_programs_names_and_lines_after_ferrys_advice)
{
    static const char source[] =
        "#if 1\n#if 2 < 1\nFERRY_FUNCTION int gamma(int class);\n#else\n"
        "static const int linux = 1, private = 2;\n#endif\n#endif\n"
        "FERRY_FUNCTION int f(long double x) { return linux.x + private.x; }\n";
    ASSERT_FAILS(try_kernel(source, &(ferry_program_options){.name = "k.fk"}, "k"),
                 FERRY_ERROR_COMPILE, "k.fk:8: warning: long double");
    const char *errors = strstr(ferry_error_message(), "use double");
    ASSERT_THAT(strstr(errors, "ferry_own_") == NULL &&
                    (strstr(errors, "k.fk:8") != NULL || strstr(errors, "k.fk(8)") != NULL),
                "%s", errors);
}
