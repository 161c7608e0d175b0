/* The backend's own declarations against the real headers. Types that differ do not compile. */
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "backends/opencl/api.h"
#include "tests/support/test.h"

#define SAME_VALUE(name, value) ASSERT_THAT(OPENCL_##name == CL_##name, "CL_" #name " differs");

TEST(constants_match_the_headers){OPENCL_ERRORS(SAME_VALUE) OPENCL_CONSTANTS(SAME_VALUE)}

#define SAME_TYPE(result, name, ...)                                                               \
    ASSERT_THAT(__builtin_types_compatible_p(__typeof__(*cl.name), __typeof__(cl##name)),          \
                "cl" #name " differs");

TEST(functions_match_the_headers)
{
    OPENCL_FUNCTIONS(SAME_TYPE)
    OPENCL_OPTIONAL_FUNCTIONS(SAME_TYPE)
}
