/* Map, unmap and update: rules 7, 8 and 10. */
#include "tests/conformance/common.h"

static void add(ferry_queue *queue, ferry_span span, int32_t amount)
{
    const ferry_range range = ferry_range1(0, (int64_t)(span.bytes / sizeof(int32_t)));
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), range, span, amount));
}

TEST(the_device_has_its_own_copy)
{
    struct array data = new_array(PAGEABLE, N, 0);
    ASSERT_OK(ferry_map(FERRY_SYNC, data.span, FERRY_TO));
    add(FERRY_SYNC, data.span, 5);
    ASSERT_COUNTS(data.host, N, 0);
    data.host[0] = -100;
    ASSERT_SPAN_COUNTS(ferry_present(data.span), 5);
    ASSERT_OK(ferry_unmap(FERRY_SYNC, data.span, FERRY_FROM));
    ASSERT_COUNTS(data.host, N, 5);
    release_array(data);
}

TEST(a_pointer_stored_in_data_is_not_translated)
{
    void *self = (void *)&self;
    void *seen = NULL;
    const ferry_span span = ferry_host_span((void *)&self, sizeof self);
    ASSERT_OK(ferry_map(FERRY_SYNC, span, FERRY_TO));
    ASSERT_OK(
        ferry_copy(FERRY_SYNC, ferry_host_span((void *)&seen, sizeof seen), ferry_present(span)));
    ASSERT(seen == (void *)&self);
    ASSERT_OK(ferry_unmap(FERRY_SYNC, span, 0));
}

TEST(only_the_first_map_and_the_last_unmap_copy)
{
    struct array data = new_array(PAGEABLE, N, 0);
    const uint64_t mappings = counter(FERRY_COUNT_MAPPINGS);
    ASSERT_OK(ferry_map(FERRY_SYNC, data.span, FERRY_TO));
    data.host[0] = -100;
    ASSERT_OK(ferry_map(FERRY_SYNC, data.span, FERRY_TO));
    ASSERT_OK(ferry_map(FERRY_SYNC, part_of(data, 0, 10), FERRY_TO));
    ck_assert_uint_eq(counter(FERRY_COUNT_MAPPINGS), mappings + 1);
    add(FERRY_SYNC, data.span, 1);
    ASSERT_OK(ferry_unmap(FERRY_SYNC, part_of(data, 0, 10), FERRY_FROM));
    ASSERT_OK(ferry_unmap(FERRY_SYNC, data.span, FERRY_FROM));
    ASSERT(data.host[0] == -100 && ferry_is_present(NULL, data.span));
    ASSERT_OK(ferry_unmap(FERRY_SYNC, data.span, FERRY_FROM));
    ASSERT_COUNTS(data.host, N, 1);
    ASSERT(!ferry_is_present(NULL, data.span));
    ck_assert_uint_eq(counter(FERRY_COUNT_MAPPINGS), mappings);
    release_array(data);
}

TEST(without_flags_nothing_is_copied)
{
    struct array data = new_array(PAGEABLE, N, 0);
    const uint64_t copies = counter(FERRY_COUNT_UPLOADS) + counter(FERRY_COUNT_DOWNLOADS);
    ASSERT_OK(ferry_map(FERRY_SYNC, data.span, 0));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("count_up"), ALL, data.span, 50));
    ASSERT_OK(ferry_unmap(FERRY_SYNC, data.span, 0));
    ASSERT_COUNTS(data.host, N, 0);
    ck_assert_uint_eq(counter(FERRY_COUNT_UPLOADS) + counter(FERRY_COUNT_DOWNLOADS), copies);
    release_array(data);
}

TEST(the_last_unmap_of_a_part_copies_that_part_and_ends_the_whole)
{
    struct array data = new_array(PAGEABLE, 30, 0);
    ASSERT_OK(ferry_map(FERRY_SYNC, data.span, FERRY_TO));
    add(FERRY_SYNC, data.span, 100);
    ASSERT_OK(ferry_unmap(FERRY_SYNC, part_of(data, 10, 10), FERRY_FROM));
    ASSERT_COUNTS(data.host, 10, 0);
    ASSERT_COUNTS(data.host + 10, 10, 110);
    ASSERT_COUNTS(data.host + 20, 10, 20);
    ASSERT(!ferry_is_present(NULL, part_of(data, 0, 1)));
    release_array(data);
}

TEST(an_update_moves_only_its_range)
{
    struct array data = new_array(MAPPED, 30, 0);
    add(FERRY_SYNC, data.span, 100);
    ASSERT_OK(ferry_update(FERRY_SYNC, FERRY_ARRAY(data.host + 10, 10), FERRY_FROM));
    ASSERT_COUNTS(data.host, 10, 0);
    ASSERT_COUNTS(data.host + 10, 10, 110);
    ASSERT_COUNTS(data.host + 20, 10, 20);
    ASSERT_OK(ferry_update(FERRY_SYNC, FERRY_ARRAY(data.host + 20, 10), FERRY_TO));
    ASSERT_SPAN_COUNTS(part_of(data, 0, 20), 100);
    ASSERT_SPAN_COUNTS(part_of(data, 20, 10), 20);
    release_array(data);
}

TEST(a_partly_present_range_is_refused_and_changes_no_count)
{
    struct array data = new_array(PAGEABLE, 400, 0);
    const ferry_span mapped[] = {part_of(data, 100, 100), part_of(data, 200, 100)};
    const ferry_span crossing[] = {part_of(data, 150, 100), part_of(data, 100, 200),
                                   part_of(data, 50, 51), part_of(data, 299, 2), data.span};
    ASSERT_OK(ferry_map(FERRY_SYNC, mapped[0], FERRY_TO));
    ASSERT_OK(ferry_map(FERRY_SYNC, mapped[1], FERRY_TO));
    for (size_t i = 0; i < COUNT_OF(crossing); i++) {
        const ferry_span span = crossing[i];
        const int partly = FERRY_ERROR_PARTLY_PRESENT;
        ASSERT(!ferry_is_present(NULL, span));
        ASSERT_FAILS(ferry_map(FERRY_SYNC, span, FERRY_TO), partly, "partly present");
        ASSERT_FAILS(ferry_unmap(FERRY_SYNC, span, FERRY_FROM), partly, "partly present");
        ASSERT_FAILS(ferry_update(FERRY_SYNC, span, FERRY_TO), partly, "partly present");
        ASSERT_FAILS(ferry_fill(FERRY_SYNC, ferry_present(span), "x", 1), partly);
        ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ferry_range1(0, 1), span, 1), partly,
                     "data");
    }
    for (size_t i = 0; i < COUNT_OF(mapped); i++) {
        ASSERT_OK(ferry_unmap(FERRY_SYNC, mapped[i], FERRY_FROM));
        ASSERT(!ferry_is_present(NULL, mapped[i]));
    }
    ASSERT_COUNTS(data.host, 400, 0);
    release_array(data);
}

TEST(absent_data_is_refused_where_it_must_be_present)
{
    struct array data = new_array(PAGEABLE, N, 0);
    const ferry_span present = ferry_present(data.span);
    ASSERT_FAILS(ferry_unmap(FERRY_SYNC, data.span, 0), FERRY_ERROR_ABSENT, "map");
    ASSERT_FAILS(ferry_update(FERRY_SYNC, data.span, FERRY_TO), FERRY_ERROR_ABSENT, "map");
    ASSERT_FAILS(ferry_update(FERRY_SYNC, data.span, FERRY_FROM), FERRY_ERROR_ABSENT, "map");
    ASSERT_FAILS(ferry_copy(FERRY_SYNC, data.span, present), FERRY_ERROR_ABSENT);
    ASSERT_FAILS(ferry_span_wait(present), FERRY_ERROR_ABSENT);
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, present, 1), FERRY_ERROR_ABSENT,
                 "data");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ALL, data.host, 1), FERRY_ERROR_ABSENT,
                 "data", "FERRY_ARRAY");
    ASSERT_COUNTS(data.host, N, 0);
    release_array(data);
}

TEST(wrong_flags_and_buffers_are_refused)
{
    struct array data = new_array(MAPPED, N, 0);
    struct array buffer = new_array(BUFFER, N, 0);
    const ferry_span host = FERRY_ARRAY(data.host, N);
    ASSERT_FAILS(ferry_map(FERRY_SYNC, host, FERRY_FROM), FERRY_ERROR_ARGUMENT, "FERRY_TO");
    ASSERT_FAILS(ferry_map(FERRY_SYNC, host, 64), FERRY_ERROR_ARGUMENT);
    ASSERT_FAILS(ferry_unmap(FERRY_SYNC, host, FERRY_TO), FERRY_ERROR_ARGUMENT, "FERRY_FROM");
    ASSERT_FAILS(ferry_update(FERRY_SYNC, host, 0), FERRY_ERROR_ARGUMENT, "FERRY_TO");
    ASSERT_FAILS(ferry_update(FERRY_SYNC, host, FERRY_TO | FERRY_FROM), FERRY_ERROR_ARGUMENT);
    ASSERT_FAILS(ferry_map(FERRY_SYNC, buffer.span, 0), FERRY_ERROR_ARGUMENT, "host");
    ASSERT_FAILS(ferry_fill(FERRY_SYNC, ferry_present(buffer.span), "x", 1), FERRY_ERROR_ARGUMENT);
    release_array(data);
    ASSERT(!ferry_is_present(NULL, host));
    release_array(buffer);
}

TEST(no_bytes_is_a_success_that_touches_no_mapping)
{
    struct array data = new_array(MAPPED, N, 0);
    int32_t absent = 0;
    const uint64_t mappings = counter(FERRY_COUNT_MAPPINGS);
    const ferry_span spans[] = {ferry_host_span(NULL, 0), FERRY_ARRAY(&absent, 0),
                                FERRY_ARRAY(data.host, 0), FERRY_ARRAY(data.host + 5, 0)};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        ASSERT_OK(ferry_unmap(FERRY_SYNC, spans[i], FERRY_FROM));
        ASSERT_OK(ferry_update(FERRY_SYNC, spans[i], FERRY_TO));
        ASSERT_OK(ferry_update(FERRY_SYNC, spans[i], FERRY_FROM));
        ASSERT_OK(ferry_copy(FERRY_SYNC, ferry_present(spans[i]), spans[i]));
        ck_assert_uint_eq(counter(FERRY_COUNT_MAPPINGS), mappings);
        ASSERT_OK(ferry_map(FERRY_SYNC, spans[i], FERRY_TO));
        ck_assert_uint_eq(counter(FERRY_COUNT_MAPPINGS), mappings);
    }
    release_array(data);
    ck_assert_uint_eq(counter(FERRY_COUNT_MAPPINGS), mappings - 1);
}

TEST_EACH(the_table_changes_at_the_call, GATE_KINDS)
{
    struct array data = new_array(PAGEABLE, N, 0);
    struct gate *gate = hold(FERRY_ASYNC, variant);
    for (int turn = 0; turn < 3; turn++) {
        ASSERT_OK(ferry_map(FERRY_ASYNC, data.span, FERRY_TO));
        ASSERT(ferry_is_present(NULL, data.span));
        ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.host, 1));
        ASSERT_OK(ferry_unmap(FERRY_ASYNC, data.span, FERRY_FROM));
        ASSERT(!ferry_is_present(NULL, data.span));
    }
    gate_open(gate);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ASSERT_COUNTS(data.host, N, 3);
    release_array(data);
}

static void map_and_add(int index, void *data)
{
    (void)index;
    const ferry_span span = ((struct array *)data)->span;
    ASSERT_OK(ferry_map(FERRY_ASYNC, span, FERRY_TO));
    add(FERRY_ASYNC, span, 10);
}

TEST_EACH(another_thread_finds_the_bytes_that_are_still_on_their_way, 2 * GATE_KINDS)
{
    const bool unmap_between = variant / GATE_KINDS == 1;
    struct array data = new_array(PAGEABLE, 100 * N, 0);
    struct gate *gate = hold(FERRY_ASYNC, variant % GATE_KINDS);
    map_and_add(0, &data);
    if (unmap_between)
        ASSERT_OK(ferry_unmap(FERRY_ASYNC, data.span, FERRY_FROM));
    run_threads(1, map_and_add, &data);
    let_others_run();
    gate_open(gate);
    if (!unmap_between)
        ASSERT_OK(ferry_unmap(FERRY_ASYNC, data.span, FERRY_FROM));
    ASSERT_OK(ferry_unmap(FERRY_SYNC, data.span, FERRY_FROM));
    ASSERT_COUNTS(data.host, data.count, 20);
    release_array(data);
}

TEST(a_bare_pointer_gives_the_kernel_its_position)
{
    struct array data = new_array(MAPPED, N, 0);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ferry_range1(-10, 10), data.host + 20, 100));
    ASSERT_SPAN_COUNTS(part_of(data, 0, 10), 0);
    ASSERT_SPAN_COUNTS(part_of(data, 10, 20), 110);
    ASSERT_SPAN_COUNTS(part_of(data, 30, N - 30), 30);
    release_array(data);
}

TEST_EACH(a_bare_pointer_claims_its_whole_mapping, GATE_KINDS)
{
    ferry_queue *queue = new_queue();
    struct array data = new_array(MAPPED, N, 0);
    struct gate *gate = hold(queue, variant);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ferry_range1(-500, -499), data.host + 500, 7));
    ASSERT_OK(ferry_update(FERRY_ASYNC, FERRY_ARRAY(data.host, 1), FERRY_FROM));
    ASSERT_HELD(FERRY_ASYNC);
    gate_open(gate);
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ASSERT(data.host[0] == 7);
    release_array(data);
    ferry_queue_release(queue);
}

TEST(many_neighbouring_mappings_stay_apart)
{
    enum { COUNT = 500, STRIDE = 211 }; /* coprime, so that each index comes once */
    struct array data = new_array(PAGEABLE, 2 * COUNT, 0);
    for (size_t i = 0; i < COUNT; i++)
        ASSERT_OK(ferry_map(FERRY_ASYNC, part_of(data, 2 * (i * STRIDE % COUNT), 2), FERRY_TO));
    for (size_t i = 0; i < COUNT; i++) {
        add(FERRY_ASYNC, part_of(data, 2 * i, 2), 1);
        ASSERT(!ferry_is_present(NULL, part_of(data, 2 * i + 1, 2)));
    }
    for (size_t i = 0; i < COUNT; i++)
        ASSERT_OK(ferry_unmap(FERRY_ASYNC, part_of(data, 2 * (i * 7 % COUNT), 2), FERRY_FROM));
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ASSERT_COUNTS(data.host, data.count, 1);
    release_array(data);
}
