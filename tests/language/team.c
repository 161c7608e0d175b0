/* Team kernels, with the device's own lanes and with others. They are small, for a race detector.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/language/support.h"
#include "tests/language/team.fk.h"

static ferry_kernel *team(const char *name)
{
    return kernel_of(team_source, name);
}

TEST(a_shared_tile_passes_between_lanes)
{
    enum { ROWS = 16, COLUMNS = 24, COUNT = ROWS * COLUMNS };
    int a[COUNT];
    int b[COUNT];
    for (int i = 0; i < COUNT; i++)
        a[i] = i;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, team("transpose"), ferry_range2(0, ROWS / 8, 0, COLUMNS / 8),
                           ALL(a), ALL(b), ROWS, COLUMNS));
    for (int i = 0; i < COUNT; i++)
        ASSERT(b[i] == i % ROWS * COLUMNS + i / ROWS);
}

TEST(lanes_loops_run_inside_a_plain_loop)
{
    int64_t x[300];
    int turns[3];
    for (int64_t i = 0; i < 300; i++)
        x[i] = i << 32;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, team("scan"), ferry_range1(0, 3), ALL(x), ALL(turns)));
    for (int64_t i = 0, sum = 0; i < 300; i++) {
        sum = i % 100 == 0 ? i : sum + i;
        ASSERT(x[i] == sum << 32 && turns[i / 100] == 7);
    }
}

TEST(every_lane_sees_what_one_lane_wrote)
{
    int y[3 * 70];
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, team("broadcast"), ferry_range1(0, 3), ALL(y)));
    for (int i = 0; i < 3 * 70; i++)
        ASSERT(y[i] == i / 70 + 101);
}

TEST(team_wide_results_reach_every_lane)
{
    enum { SIDE = 20 };
    int x[SIDE * SIDE];
    int visited;
    for (int i = 0; i < SIDE * SIDE; i++)
        x[i] = i % SIDE + 1;
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_SYNC, team("centre"), ferry_range1(0, SIDE), ALL(x), SIDE, &visited));
    ck_assert_int_eq(visited, SIDE * (SIDE - 1) / 2 - (SIDE - 3));
    for (int row = 0; row < SIDE; row++) {
        const int mix = row * (row + 1) / 2 - (row > 2 ? 3 : 0) + (row == 3 ? 2 : row) - 1;
        for (int k = 0; k < SIDE; k++) {
            int expected = row % 2 == 0 && k < row ? mix : k + 1;
            expected = row % 2 == 1 && k == 0 ? -mix : expected;
            ASSERT_THAT(x[row * SIDE + k] == expected, "row %d, column %d", row, k);
        }
    }
}

TEST(one_lane_runs_on_both_sides_of_a_lanes_loop)
{
    enum { ROWS = 6, COUNT = ROWS * 20 };
    int x[COUNT];
    int visited = 0;
    for (int i = 0; i < COUNT; i++)
        x[i] = 2;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, team("bracket"), ferry_range1(0, ROWS), ALL(x), &visited));
    ck_assert_int_eq(visited, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const int k = i % 20;
        ck_assert_int_eq(x[i], ((k == 16 ? 6 : 2) + k) * (k == 1 ? 5 : 1));
    }
}

TEST(teams_take_different_paths_between_barriers)
{
    enum { ROWS = 6, COUNT = ROWS * 20 };
    static const int extra[3][20] = {[1][6] = 6 * 2, [1][17] = 17 * 4, [2][19] = 19 * 48};
    int x[COUNT] = {0};
    int visited = 0;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, team("branch"), ferry_range1(0, ROWS), ALL(x), &visited));
    ck_assert_int_eq(visited, 2L * COUNT);
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(x[i], i % 20 + 1 + extra[i / 20 % 3][i % 20]);
}

TEST(both_arms_of_an_if_take_a_team_wide_sum)
{
    enum { ROWS = 6, COUNT = ROWS * 20 };
    static const int start[2][20] = {{5, 5}, {[3] = 2}};
    static const int total[2] = {20 + 2 * 5, 14 + 2};
    int x[COUNT];
    int visited = 0;
    for (int i = 0; i < COUNT; i++)
        x[i] = 1;
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, team("either"), ferry_range1(0, ROWS), ALL(x), &visited));
    ck_assert_int_eq(visited, 8);
    for (int i = 0; i < COUNT; i++) {
        const int row = i / 20;
        const int arm = row % 4 == 1;
        ck_assert_int_eq(x[i],
                         1 + start[arm][i % 20] + (i % 20 < 5 ? row % 3 : 0) + total[arm] * 100);
    }
}

TEST(one_lane_runs_once_for_each_team_of_a_box)
{
    int visits[2 * 3 * 4] = {0};
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_SYNC, team("tally"), ferry_range3(1, 3, -1, 2, 7, 11), ALL(visits)));
    for (size_t i = 0; i < COUNT_OF(visits); i++)
        ASSERT(visits[i] == 1);
}

TEST(shared_and_global_atomics_make_a_histogram)
{
    uint8_t x[4 * 200];
    uint32_t bins[16] = {0};
    uint32_t expected[16] = {0};
    for (size_t i = 0; i < COUNT_OF(x); i++) {
        x[i] = (uint8_t)(i * i / 7);
        expected[x[i] % 16]++;
    }
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, team("histogram"), ferry_range1(0, 4), ALL(x), ALL(bins)));
    ck_assert_mem_eq(bins, expected, sizeof bins);
}

TEST(turns_are_dealt_round_the_chosen_lanes)
{
    int hands[2 * 12];
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, team("deal"), ferry_range1(0, 2), ALL(hands)));
    for (int i = 0; i < 2 * 12; i++) {
        int expected = i / 12;
        for (int k = i % 12; k < 29; k += 12)
            expected += k;
        ASSERT(hands[i] == expected);
    }
}

TEST(per_lane_tiles_make_a_matrix_product)
{
    enum { N = 16 };
    float a[N * N];
    float b[N * N];
    float c[N * N];
    for (int i = 0; i < N * N; i++) {
        a[i] = (float)(i % 7);
        b[i] = (float)(i % 11);
    }
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, team("product"), ferry_range2(0, N / 8, 0, N / 8), ALL(a),
                           ALL(b), ALL(c), N));
    for (int i = 0; i < N * N; i++) {
        float expected = 0;
        for (int k = 0; k < N; k++)
            expected += a[i / N * N + k] * b[k * N + i % N];
        ASSERT(c[i] == expected);
    }
}

static const char *const lane_counts[] = {"1", "7", "64", "100"};

static void run_every_kernel(void)
{
    a_shared_tile_passes_between_lanes(0);
    lanes_loops_run_inside_a_plain_loop(0);
    every_lane_sees_what_one_lane_wrote(0);
    team_wide_results_reach_every_lane(0);
    one_lane_runs_on_both_sides_of_a_lanes_loop(0);
    teams_take_different_paths_between_barriers(0);
    both_arms_of_an_if_take_a_team_wide_sum(0);
    one_lane_runs_once_for_each_team_of_a_box(0);
    shared_and_global_atomics_make_a_histogram(0);
    turns_are_dealt_round_the_chosen_lanes(0);
}

TEST_EACH_ALONE(results_do_not_depend_on_the_lane_count, COUNT_OF(lane_counts))
{
    setenv("FERRY_LANES", lane_counts[variant], 1);
    run_every_kernel();
}

/* FERRY_CHECK warns on stderr if its run with several lanes gives other results. */
TEST_ALONE(the_cpus_checking_lanes_agree_with_one)
{
    setenv("FERRY_CHECK", "1", 1);
    if (!backend_is("cpu"))
        test_skip("only the CPU has checking lanes");
    FILE *log = tmpfile();
    ASSERT(log != NULL && dup2(fileno(log), STDERR_FILENO) == STDERR_FILENO);
    run_every_kernel();
    per_lane_tiles_make_a_matrix_product(0);
    rewind(log);
    for (char line[512]; fgets(line, sizeof line, log) != NULL;)
        ASSERT_THAT(strstr(line, "lanes") == NULL, "%s", line);
    fclose(log);
}

/* The kernel breaks a rule on purpose: the last turn sees how many turns its own lane has run. */
TEST_ALONE(the_setting_chooses_the_lanes)
{
    static const char source[] = FERRY_SOURCE(FERRY_TEAM_KERNEL(count, index(t), out(int, turns)) {
        int own = 0;
        FERRY_FOR_LANES (k, 70) {
            own++;
            if (k == 69)
                *turns = own;
        }
    });
    setenv("FERRY_LANES", "7", 1);
    int turns[1];
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel_of(source, "count"), ferry_range1(0, 1), ALL(turns)));
    ck_assert_int_eq(*turns, backend_is("cpu") ? 70 : 10);
}
