/* Ranges, and the data that a launch brings with it: rule 9. */
#include "tests/conformance/common.h"

TEST(a_launch_brings_its_own_data_and_leaves_nothing_mapped)
{
    float x[N];
    float y[N];
    for (int i = 0; i < N; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }
    const uint64_t uploaded = counter(FERRY_COUNT_UPLOAD_BYTES);
    const uint64_t downloaded = counter(FERRY_COUNT_DOWNLOAD_BYTES);
    ASSERT_OK(
        FERRY_LAUNCH(FERRY_SYNC, kernel("saxpy"), ALL, 2.0f, FERRY_ARRAY(x, N), FERRY_ARRAY(y, N)));
    for (int i = 0; i < N; i++)
        ASSERT(y[i] == (float)(2 * i + 1));
    ck_assert_uint_eq(counter(FERRY_COUNT_UPLOAD_BYTES), uploaded + sizeof x + sizeof y);
    ck_assert_uint_eq(counter(FERRY_COUNT_DOWNLOAD_BYTES), downloaded + sizeof y);
    ASSERT(!ferry_is_present(NULL, FERRY_ARRAY(y, N)));
}

TEST_EACH(a_launch_mixes_every_kind_of_memory, MEMORY_KINDS)
{
    for (int kinds = 0; kinds < MEMORY_KINDS * MEMORY_KINDS; kinds++) {
        struct array left = new_array((enum memory)(kinds / MEMORY_KINDS), N + 1, 0);
        struct array right = new_array((enum memory)(kinds % MEMORY_KINDS), N + 3, 0);
        struct array result = new_array((enum memory)variant, N + 6, 0);
        const int32_t hundred = 100;
        ASSERT_OK(ferry_fill(FERRY_ASYNC, part_of(right, 3, N), &hundred, sizeof hundred));
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add_arrays"), ALL, part_of(left, 1, N),
                               part_of(right, 3, N), part_of(result, 5, N)));
        ASSERT_SPAN_COUNTS(part_of(result, 0, 5), 0);
        ASSERT_SPAN_COUNTS(part_of(result, 5, N), 101);
        ASSERT_SPAN_COUNTS(part_of(result, N + 5, 1), N + 5);
        release_array(left);
        release_array(right);
        release_array(result);
    }
}

TEST(present_data_is_used_where_it_is)
{
    struct array data = new_array(MAPPED, N, 0);
    const uint64_t copies = counter(FERRY_COUNT_UPLOADS) + counter(FERRY_COUNT_DOWNLOADS);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ferry_range1(0, 10),
                           FERRY_ARRAY(data.host + 5, 10), 50));
    ck_assert_uint_eq(counter(FERRY_COUNT_UPLOADS) + counter(FERRY_COUNT_DOWNLOADS), copies);
    ASSERT_COUNTS(data.host, N, 0);
    ASSERT_SPAN_COUNTS(part_of(data, 5, 10), 55);
    release_array(data);
}

TEST_EACH(a_temporary_is_private_to_its_launch, GATE_KINDS)
{
    struct array data = new_array(PAGEABLE, N, 0);
    struct gate *gate = hold(FERRY_ASYNC, variant);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 1));
    ASSERT(!ferry_is_present(NULL, data.span));
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.host, 1), FERRY_ERROR_ABSENT);
    gate_open(gate);
    ASSERT_SPAN_COUNTS(data.span, 1);
    release_array(data);
}

TEST(inout_keeps_the_elements_that_the_kernel_leaves)
{
    struct array data = new_array(PAGEABLE, N, 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ferry_range1(10, 20), data.span, 100));
    ASSERT_COUNTS(data.host, 10, 0);
    ASSERT_COUNTS(data.host + 10, 10, 110);
    ASSERT_COUNTS(data.host + 20, N - 20, 20);
    release_array(data);
}

TEST(the_cpu_poisons_an_out_temporary)
{
    if (!backend_is("cpu"))
        test_skip("only the CPU device promises it");
    struct array data = new_array(PAGEABLE, N, 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("count_up"), ALL, data.span, 0));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("count_up"), ferry_range1(0, 1), data.span, 0));
    for (int i = 1; i < N; i++)
        ASSERT(data.host[i] != i && data.host[i] != 0);
    release_array(data);
}

TEST_EACH(overlapping_spans_of_a_launch_are_the_same_memory, MEMORY_KINDS)
{
    struct array data = new_array((enum memory)variant, 30, 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("write_then_read"), ferry_range1(0, 1),
                           part_of(data, 0, 11), part_of(data, 10, 20), 10));
    ASSERT_SPAN_COUNTS(part_of(data, 0, 10), 0);
    ASSERT_SPAN_COUNTS(part_of(data, 10, 2), 77);
    ASSERT_SPAN_COUNTS(part_of(data, 12, 18), 12);
    release_array(data);
}

TEST_EACH(one_array_may_be_both_input_and_output, MEMORY_KINDS)
{
    struct array data = new_array((enum memory)variant, N, 0);
    struct array seen = new_array(PAGEABLE, N, 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add_arrays"), ALL, data.span, data.span, data.span));
    ASSERT_OK(ferry_copy(FERRY_SYNC, seen.span, data.span));
    for (int i = 0; i < N; i++)
        ASSERT(seen.host[i] == 2 * i);
    release_array(data);
    release_array(seen);
}

TEST(a_third_span_joins_the_temporaries_of_two_others)
{
    struct array data = new_array(PAGEABLE, 30, 0);
    const uint64_t downloaded = counter(FERRY_COUNT_DOWNLOAD_BYTES);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add_arrays"), ferry_range1(0, 2),
                           part_of(data, 0, 15), part_of(data, 15, 15), part_of(data, 14, 2)));
    ck_assert_uint_eq(counter(FERRY_COUNT_DOWNLOAD_BYTES), downloaded + 8);
    ASSERT_COUNTS(data.host, 14, 0);
    ASSERT(data.host[15] == 1 + 16);
    ASSERT_COUNTS(data.host + 16, 14, 16);
    release_array(data);
}

TEST(a_shared_temporary_never_writes_back_what_was_only_read)
{
    struct array data = new_array(PAGEABLE, 30, 0);
    const uint64_t downloaded = counter(FERRY_COUNT_DOWNLOAD_BYTES);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("assign"), ferry_range1(0, 5), part_of(data, 20, 5),
                           data.span));
    ck_assert_uint_eq(counter(FERRY_COUNT_DOWNLOAD_BYTES), downloaded + 20);
    ASSERT_COUNTS(data.host, 20, 0);
    ASSERT_COUNTS(data.host + 20, 5, 0);
    ASSERT_COUNTS(data.host + 25, 5, 25);
    release_array(data);
}

TEST(each_index_of_a_line_runs_once)
{
    const int64_t lengths[] = {1, 2, 15, 17, 31, 33, 255, 256, 257, 1025, 4097, 65537, 1000003};
    const int64_t origins[] = {0, -7, INT64_C(1) << 40, INT64_MIN, INT64_MAX - 1000003};
    for (size_t i = 0; i < COUNT_OF(lengths) * 2; i++) {
        const int64_t length = lengths[i / 2];
        const int64_t origin = origins[i % 2 == 0 ? i / 2 % COUNT_OF(origins) : 4];
        struct array visits = new_array(PAGEABLE, (size_t)length + 1, 0);
        ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("visit1"), ferry_range1(origin, origin + length),
                               visits.span, origin));
        ASSERT_COUNTS(visits.host, (size_t)length, 1);
        ASSERT(visits.host[length] == length);
        release_array(visits);
    }
}

enum { SIDE = 40, CUBE = SIDE * SIDE * SIDE };

static void check_box(const char *name, ferry_range range)
{
    int32_t *visits = allocate(CUBE * sizeof *visits);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel(name), range, FERRY_ARRAY(visits, CUBE), SIDE));
    for (int64_t cell = 0; cell < CUBE; cell++) {
        int64_t rest = cell;
        bool inside = true;
        for (int64_t axis = range.dimensions - 1; axis >= 0; axis--, rest /= SIDE)
            inside = inside && rest % SIDE >= range.begin[axis] && rest % SIDE < range.end[axis];
        ASSERT_THAT(visits[cell] == (inside && rest == 0), "%s visited cell %jd %d times", name,
                    (intmax_t)cell, visits[cell]);
    }
    free(visits);
}

TEST(each_index_of_a_box_runs_once)
{
    const int64_t edges[][2] = {{0, SIDE}, {3, 4}, {1, 38}, {9, 9}, {20, 5}};
    for (size_t j = 0; j < COUNT_OF(edges); j++) {
        for (size_t i = 0; i < COUNT_OF(edges); i++) {
            const ferry_range plane =
                ferry_range2(edges[j][0], edges[j][1], edges[i][0], edges[i][1]);
            const int64_t *outer = edges[(i + j) % COUNT_OF(edges)];
            check_box("visit2", plane);
            check_box("visit_teams", plane);
            check_box("visit3", ferry_range3(outer[0], outer[1], edges[j][0], edges[j][1],
                                             edges[i][0], edges[i][1]));
        }
    }
}

TEST(an_empty_range_leaves_an_out_array_alone)
{
    struct array data = new_array(PAGEABLE, N, 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("count_up"), ferry_range1(5, 5), data.span, 9));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("count_up"), ferry_range1(INT64_MAX, INT64_MIN),
                           ferry_host_span(NULL, 0), 9));
    ASSERT_COUNTS(data.host, N, 0);
    release_array(data);
}

TEST(a_range_must_suit_the_kernel_and_the_limit)
{
    const int64_t huge = INT64_C(1) << 32;
    int64_t answer = 5;
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("nothing"), ferry_range2(0, 1, 0, 1)),
                 FERRY_ERROR_ARGUMENT, "nothing", "range");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("nothing"), (ferry_range){.dimensions = 0}),
                 FERRY_ERROR_ARGUMENT, "range");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("nothing"), ferry_range1(INT64_MIN, INT64_MAX)),
                 FERRY_ERROR_LIMIT, "range");
    ASSERT_FAILS(
        FERRY_LAUNCH(FERRY_SYNC, kernel("sum_grid"), ferry_range3(0, huge, 0, huge, 0, 2), &answer),
        FERRY_ERROR_LIMIT, "range");
    ASSERT(answer == 5);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("sum_grid"), ferry_range3(0, huge, 0, huge, 0, 0),
                           &answer));
    ASSERT(answer == 0);
}

TEST(a_kernel_that_does_not_compile_gives_the_file_and_line)
{
    const ferry_program_options options = {.name = "solver.fk"};
    ferry_program *program;
    ferry_kernel *broken = NULL;
    ASSERT_OK(ferry_program_create("FERRY_KERNEL(broken, index(i), out(int, x))\n{\n"
                                   "    x[i] = misspelt;\n}\n",
                                   &options, &program));
    ASSERT_FAILS(ferry_program_kernel(program, "broken", &broken), FERRY_ERROR_COMPILE, "misspelt");
    const char *message = ferry_error_message();
    ASSERT_THAT(strstr(message, "solver.fk:3") != NULL || strstr(message, "solver.fk(3)") != NULL,
                "no file and line in: %s", message);
    ASSERT(broken == NULL);
    ferry_program_release(program);
}

TEST(an_unknown_kernel_or_file_is_named)
{
    ferry_program *program;
    ferry_kernel *found;
    ASSERT_FAILS(ferry_program_load("/nonexistent/a.fk", NULL, &program), FERRY_ERROR_NOT_FOUND,
                 "/nonexistent/a.fk");
    ASSERT_OK(ferry_program_create(FERRY_SOURCE(FERRY_KERNEL(sweep, index(i)){}), NULL, &program));
    ASSERT_FAILS(ferry_program_kernel(program, "swep", &found), FERRY_ERROR_NOT_FOUND, "swep",
                 "sweep");
    ASSERT_OK(ferry_program_kernel(program, "sweep", &found));
    ferry_program_release(program);
}
