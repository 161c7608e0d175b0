/* Ranges past the limits of 32-bit indices and of a GPU's grid. */
#include "tests/conformance/common.h"

TEST(at_full_size_each_index_of_a_range_above_32_bits_runs_once)
{
    const uint64_t count = (UINT64_C(1) << 32) + 1002;
    uint64_t turns;
    uint64_t indices;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("sum_indices"), ferry_range1(0, (int64_t)count),
                           &turns, &indices));
    ck_assert_uint_eq(turns, count);
    ck_assert_uint_eq(indices, count / 2 * (count - 1));
}

TEST_EACH(an_outer_dimension_may_exceed_a_grid, 3)
{
    enum { OUTER = 70000 };
    const char *const names[] = {"visit_teams", "visit2", "visit3"};
    const ferry_range range =
        variant < 2 ? ferry_range2(0, OUTER, 0, 2) : ferry_range3(0, OUTER, 0, 2, 0, 2);
    struct array visits = new_array(PAGEABLE, variant < 2 ? 2 * OUTER : 4 * OUTER, 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel(names[variant]), range, visits.span, 2));
    ASSERT_COUNTS(visits.host, visits.count, 1);
    release_array(visits);
}
