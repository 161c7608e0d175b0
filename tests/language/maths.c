/* The maths that the manual promises, against the host's. */
#include <math.h>

#include "tests/language/functions.h"
#include "tests/language/maths.fk.h"
#include "tests/language/support.h"

#define VALUE_OF(call) call,
#define TEXT_OF(call) #call,

enum { PLAIN_FLOAT, SUFFIXED_FLOAT, PLAIN_DOUBLE, SPELLINGS };

TEST_EACH(every_listed_function_agrees_with_the_host, SPELLINGS)
{
    const bool is_double = variant == PLAIN_DOUBLE;
    if (is_double)
        require_double();
    const double x = 0.6875;
    const double y = 0.25;
    const double expected[] = {FUNCTIONS(VALUE_OF, PLAIN)};
    static const char *const calls[] = {FUNCTIONS(TEXT_OF, PLAIN)};
    const char *const defines[] = {is_double ? "T=double" : "T=float",
                                   variant == SUFFIXED_FLOAT ? "F=SUFFIXED" : "F=PLAIN", NULL};
    ferry_program *program = program_of(maths_source, &(ferry_program_options){.defines = defines});
    ferry_kernel *kernel;
    ASSERT_OK(ferry_program_kernel(program, "evaluate", &kernel));

    float singles[COUNT_OF(expected)];
    double doubles[COUNT_OF(expected)];
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel, ferry_range1(0, 1), x, y,
                           is_double ? ALL(doubles) : ALL(singles)));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const double got = is_double ? doubles[i] : singles[i];
        ASSERT_THAT(fabs(got - expected[i]) < (is_double ? 1e-13 : 1e-5), "%s is %.17g, not %.17g",
                    calls[i], got, expected[i]);
    }
    ferry_program_release(program);
}
