/* cg's product for GPUs, which cg itself would run on no other device. */
#include "examples/cg/cg.fk.h"
#include "examples/cg/teams.h"
#include "tests/support/test.h"

enum { ROWS = 3 * TEAM_ROWS + 5, LONG_ROW = 4000, MOST_ENTRIES = 40 * ROWS + LONG_ROW };

/* The second team has no entries at all, and the third has a row of several batches. */
static int32_t row_length(int32_t row)
{
    if (row / TEAM_ROWS == 1)
        return 0;
    return row == 2 * TEAM_ROWS + 7 ? LONG_ROW : row * 7 % 40;
}

TEST(teams_multiply_empty_ragged_and_long_rows)
{
    static int32_t starts[ROWS + 1], columns[MOST_ENTRIES];
    static double values[MOST_ENTRIES], x[ROWS], y[ROWS], expected[ROWS];
    for (int32_t row = 0; row < ROWS; row++)
        x[row] = row - 50;
    for (int32_t row = 0; row < ROWS; row++) {
        starts[row + 1] = starts[row] + row_length(row);
        for (int32_t entry = starts[row]; entry < starts[row + 1]; entry++) {
            columns[entry] = entry * 31 % ROWS;
            values[entry] = entry % 11 + 1;
            expected[row] += values[entry] * x[columns[entry]];
        }
    }

    ferry_program *program = NULL;
    ferry_kernel *product = NULL;
    ASSERT_OK(ferry_program_create(cg_source, NULL, &program));
    ASSERT_OK(ferry_program_kernel(program, "product_by_teams", &product));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, product, ferry_range1(0, 4), FERRY_ARRAY(starts, ROWS + 1),
                           FERRY_ARRAY(columns, starts[ROWS]), FERRY_ARRAY(values, starts[ROWS]),
                           FERRY_ARRAY(x, ROWS), FERRY_ARRAY(y, ROWS), ROWS));
    ferry_program_release(program);
    for (int32_t row = 0; row < ROWS; row++)
        ASSERT_THAT(y[row] == expected[row], "row %d is %g, not %g", row, y[row], expected[row]);
}
