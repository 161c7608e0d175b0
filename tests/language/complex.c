/* Complex numbers in kernels. */
#include <complex.h>
#include <string.h>

#include "tests/language/arithmetic.h"
#include "tests/language/complex.fk.h"
#include "tests/language/support.h"

#ifndef CMPLX /* glibc has it for GCC only */
#define CMPLX(x, y) ((x) + (y)*I)
#endif

#define VALUE_OF(expression) expression,
#define TEXT_OF(expression) #expression,

static ferry_kernel *kernel(const char *name)
{
    require_double();
    return kernel_of(complex_source, name);
}

TEST(complex_arithmetic_gives_what_the_hosts_does)
{
    const double complex a = -3 + 0.25 * I;
    const double complex b = 0.5 - 1.25 * I;
    const tagged t = {1, 1.5F - 2 * I};
    const float complex f = t.f;
    double complex expected[] = {EACH_EXPRESSION(VALUE_OF) a * I - 1};
    const char *const texts[] = {EACH_EXPRESSION(TEXT_OF) "turned(a)"};
    expected[COUNT_OF(expected) - 2] = 8 + 16 * I; /* the host's conj is not tgmath.h's */
    double complex found[COUNT_OF(expected)];
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("evaluate"), ferry_range1(0, 1), a,
                           FERRY_ARRAY(&b, 1), FERRY_VALUE(t), ALL(found)));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ASSERT_THAT(cabs(found[i] - expected[i]) <=
                        cabs(expected[i]) * (strchr(texts[i], 'f') != NULL ? 1e-6 : 1e-14),
                    "%s is %g%+gi, and not %g%+gi", texts[i], creal(found[i]), cimag(found[i]),
                    creal(expected[i]), cimag(expected[i]));
}

TEST(a_quotient_of_huge_or_tiny_numbers_stays_in_range)
{
    const double complex a = -3 + 0.25 * I;
    const double complex b = 0.5 - 1.25 * I;
    double complex found[2];
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_SYNC, kernel("divide_scaled"), ferry_range1(0, 1), a, b, ALL(found)));
    for (size_t i = 0; i < COUNT_OF(found); i++)
        ASSERT_THAT(cabs(found[i] - a / b) <= 1e-14, "quotient %zu is %g%+gi", i, creal(found[i]),
                    cimag(found[i]));
}

TEST(complex_numbers_add_up_and_a_real_argument_converts)
{
    float complex x[300];
    for (int i = 0; i < 300; i++)
        x[i] = (float)i + 2 * I;
    double complex wide;
    float complex narrow;
    ferry_kernel *dot = kernel("dot");
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, dot, ferry_range1(0, 30), ALL(x), I, &wide, &narrow));
    ASSERT(narrow == 44850 + 600 * I && wide == 600 + 44850 * I);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, dot, ferry_range1(0, 1), ALL(x), 2, &wide, &narrow));
    ASSERT(wide == 90 - 40 * I);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, dot, ferry_range1(0, 0), ALL(x), 2, &wide, &narrow));
    ASSERT(wide == 0 && narrow == 0);
    ASSERT_FAILS(
        FERRY_LAUNCH(FERRY_SYNC, dot, ferry_range1(0, 1), FERRY_ARRAY(&wide, 1), 2, &wide, &narrow),
        FERRY_ERROR_ARGUMENT, "argument 1 (x)", "float _Complex has 8 bytes");
}
