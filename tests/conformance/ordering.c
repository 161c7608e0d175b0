/* Data orders work, and nothing else does: rule 3. And waiting for one span. */
#include "tests/conformance/common.h"

enum means { BY_COPY, BY_LAUNCH, MEANS };
enum hazard { READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE, HAZARDS };

static void move(ferry_queue *queue, enum means means, ferry_span to, ferry_span from)
{
    const ferry_range range = ferry_range1(0, (int64_t)(to.bytes / sizeof(int32_t)));
    if (means == BY_COPY)
        ASSERT_OK(ferry_copy(queue, to, from));
    else
        ASSERT_OK(FERRY_LAUNCH(queue, kernel("assign"), range, to, from));
}

struct conflict {
    int gate;
    enum hazard hazard;
    enum means first, second;
    enum memory contested, other;
};

static void check_conflict(struct conflict conflict)
{
    ferry_queue *early = new_queue();
    ferry_queue *late = new_queue();
    struct array contested = new_array(conflict.contested, N, 0);
    struct array one = new_array(conflict.other, N, 10000);
    struct array two = new_array(conflict.other, N, 20000);

    struct gate *gate = hold(early, conflict.gate);
    if (conflict.hazard == WRITE_AFTER_READ)
        move(early, conflict.first, one.span, contested.span);
    else
        move(early, conflict.first, contested.span, one.span);
    if (conflict.hazard == READ_AFTER_WRITE)
        move(late, conflict.second, two.span, contested.span);
    else
        move(late, conflict.second, contested.span, two.span);
    let_others_run();
    /* A read may take its snapshot early, and then nothing need wait for it. */
    ASSERT_THAT(conflict.hazard == WRITE_AFTER_READ || !is_complete(record(late)),
                "no wait with means %d and %d, and memories %d and %d", conflict.first,
                conflict.second, conflict.contested, conflict.other);
    gate_open(gate);
    ASSERT_OK(ferry_queue_wait(late));
    ASSERT_OK(ferry_queue_wait(early));

    ASSERT_SPAN_COUNTS(one.span, conflict.hazard == WRITE_AFTER_READ ? 0 : 10000);
    ASSERT_SPAN_COUNTS(two.span, conflict.hazard == READ_AFTER_WRITE ? 10000 : 20000);
    ASSERT_SPAN_COUNTS(contested.span, conflict.hazard == READ_AFTER_WRITE ? 10000 : 20000);
    release_array(contested);
    release_array(one);
    release_array(two);
    ferry_queue_release(early);
    ferry_queue_release(late);
}

static void check_conflicts(enum hazard hazard, int variant)
{
    for (int other = 0; other < MAPPED; other++) {
        for (int means = 0; means < MEANS * MEANS; means++)
            check_conflict(
                (struct conflict){variant % GATE_KINDS, hazard, (enum means)(means / MEANS),
                                  (enum means)(means % MEANS), (enum memory)(variant / GATE_KINDS),
                                  (enum memory)other});
    }
}

TEST_EACH(a_read_waits_for_an_earlier_write, MEMORIES_AND_GATES)
{
    check_conflicts(READ_AFTER_WRITE, variant);
}

TEST_EACH(a_write_does_not_spoil_an_earlier_read, MEMORIES_AND_GATES)
{
    check_conflicts(WRITE_AFTER_READ, variant);
}

TEST_EACH(a_write_waits_for_an_earlier_write, MEMORIES_AND_GATES)
{
    check_conflicts(WRITE_AFTER_WRITE, variant);
}

TEST_EACH(disjoint_ranges_and_shared_reads_add_no_dependence, MEMORIES_AND_GATES)
{
    const enum memory memory = (enum memory)(variant / GATE_KINDS);
    ferry_queue *gated = new_queue();
    struct array source = new_array(memory, N, 5000);
    struct array target = new_array(memory, 5 * N, 0);
    const uint64_t dependences = counter(FERRY_COUNT_DEPENDENCES);

    struct gate *gate = hold(gated, variant % GATE_KINDS);
    move(gated, BY_COPY, part_of(target, N, N), source.span);
    move(gated, BY_LAUNCH, part_of(target, 3 * N, N), source.span);
    for (size_t part = 0; part < 5; part += 2)
        move(FERRY_SYNC, part == 2 ? BY_LAUNCH : BY_COPY, part_of(target, part * N, N),
             source.span);
    ck_assert_uint_eq(counter(FERRY_COUNT_DEPENDENCES), dependences);
    gate_open(gate);

    for (size_t part = 0; part < 5; part++)
        ASSERT_SPAN_COUNTS(part_of(target, part * N, N), 5000);
    ASSERT_OK(ferry_queue_wait(gated));
    ferry_queue_release(gated);
    release_array(source);
    release_array(target);
}

TEST_EACH(one_shared_byte_is_a_dependence, GATE_KINDS)
{
    ferry_queue *early = new_queue();
    ferry_queue *late = new_queue();
    struct array data = new_array(BUFFER, N, 0);
    const uint64_t dependences = counter(FERRY_COUNT_DEPENDENCES);
    struct gate *gate = hold(early, variant);
    ASSERT_OK(ferry_fill(early, ferry_buffer_span(data.buffer, 0, 4), "a", 1));
    ASSERT_OK(ferry_fill(late, ferry_buffer_span(data.buffer, 3, 4), "b", 1));
    ASSERT_HELD(late);
    ck_assert_uint_eq(counter(FERRY_COUNT_DEPENDENCES), dependences + 1);
    gate_open(gate);
    char text[8] = "";
    ASSERT_OK(ferry_copy(FERRY_SYNC, FERRY_ARRAY(text, 7), ferry_buffer_span(data.buffer, 0, 7)));
    ck_assert_str_eq(text, "aaabbbb");
    release_array(data);
    ferry_queue_release(early);
    ferry_queue_release(late);
}

TEST_EACH(a_write_waits_for_every_reader, GATE_KINDS)
{
    ferry_queue *slow = new_queue();
    ferry_queue *writer = new_queue();
    struct array data = new_array(BUFFER, N, 0);
    struct array copies = new_array(BUFFER, 2 * N, -5000);
    struct gate *gate = hold(slow, variant);
    move(slow, BY_LAUNCH, part_of(copies, 0, N), data.span);
    move(FERRY_ASYNC, BY_LAUNCH, part_of(copies, N, N), data.span);
    ASSERT_OK(FERRY_LAUNCH(writer, kernel("add"), ALL, data.span, 9));
    ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    ASSERT_HELD(writer);
    gate_open(gate);
    ASSERT_SPAN_COUNTS(data.span, 9);
    ASSERT_SPAN_COUNTS(part_of(copies, 0, N), 0);
    ASSERT_SPAN_COUNTS(part_of(copies, N, N), 0);
    release_array(data);
    release_array(copies);
    ferry_queue_release(slow);
    ferry_queue_release(writer);
}

TEST_EACH(a_dependence_does_not_reach_past_the_work_that_made_it, GATE_KINDS)
{
    ferry_queue *queue = new_queue();
    struct array data = new_array(BUFFER, N, 0);
    gate_prepare();
    struct gate *before = hold(queue, variant);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, data.span, 1));
    struct gate *after = hold(queue, variant);
    ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ALL, data.span, 1));
    gate_open(before);
    ASSERT_SPAN_COUNTS(data.span, 2);
    gate_open(after);
    release_array(data);
    ferry_queue_release(queue);
}

TEST_EACH(data_passes_back_and_forth_between_queues, GATE_KINDS)
{
    ferry_queue *queues[] = {new_queue(), new_queue(), new_queue()};
    struct array stations[] = {new_array(BUFFER, N, 0), new_array(PAGEABLE, N, -1),
                               new_array(MAPPED, N, -1), new_array(PINNED, N, -1)};
    struct gate *gate = hold(queues[0], variant);
    for (int turn = 0; turn < 40; turn++) {
        const ferry_span from = stations[turn % 4].span;
        ASSERT_OK(FERRY_LAUNCH(queues[turn * 2 % 3], kernel("add"), ALL, from, 1));
        move(queues[(turn * 2 + 1) % 3], BY_COPY, stations[(turn + 1) % 4].span, from);
    }
    gate_open(gate);
    ASSERT_SPAN_COUNTS(stations[0].span, 40);
    for (size_t i = 0; i < COUNT_OF(stations); i++)
        release_array(stations[i]);
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        ferry_queue_release(queues[i]);
}

TEST_EACH(an_empty_launch_keeps_its_place_and_never_runs, GATE_KINDS)
{
    ferry_queue *queue = new_queue();
    struct array data = new_array(BUFFER, N, 0);
    struct gate *gate = hold(queue, variant);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, data.span, 1));
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ferry_range1(0, 0), data.span, 100));
    ASSERT_HELD(queue);
    gate_open(gate);
    ASSERT_SPAN_COUNTS(data.span, 1);
    release_array(data);
    ferry_queue_release(queue);
}

TEST_EACH(a_span_wait_drains_no_queue, MEMORIES_AND_GATES)
{
    ferry_queue *queue = new_queue();
    struct array data = new_array((enum memory)(variant / GATE_KINDS), 2 * N, 0);
    gate_prepare();
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, part_of(data, 0, N), 1));
    const ferry_event first = record(queue);
    struct gate *gate = hold(queue, variant % GATE_KINDS);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ALL, part_of(data, N, N), 1));
    ASSERT_OK(ferry_span_wait(part_of(data, 0, N)));
    ASSERT_OK(ferry_span_wait(part_of(data, N + 1, 0)));
    ASSERT(is_complete(first));
    gate_open(gate);
    ASSERT_OK(ferry_span_wait(part_of(data, 2 * N - 1, 1)));
    ASSERT(is_complete(record(queue)));
    ASSERT_SPAN_COUNTS(data.span, 1);
    release_array(data);
    ferry_queue_release(queue);
}

TEST(after_a_span_wait_the_host_may_write_what_was_being_read)
{
    const size_t count = MIB;
    struct array from = new_array(PAGEABLE, count, 7);
    struct array to = new_array(BUFFER, count, 0);
    ASSERT_OK(ferry_copy(FERRY_ASYNC, to.span, from.span));
    ASSERT_OK(ferry_span_wait(from.span));
    memset(from.host, 0, from.span.bytes);
    ASSERT_SPAN_COUNTS(to.span, 7);
    release_array(from);
    release_array(to);
}
