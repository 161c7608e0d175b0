/* When a wait returns, the host sees all that the work wrote.
 *
 * A GPU's writes to pinned memory can trail the news that it has finished by microseconds. Writes
 * to every other word cross the link slowest, and the last ones are read first. */
#include "tests/conformance/common.h"

enum { WORDS = 1 << 15, ROUNDS = 12, SAMPLE_STEP = 496 };
enum { LAUNCH, REPLAY, LOOP, WAYS };
enum { BY_BLOCKING, BY_QUEUE, BY_EVENT, BY_QUERY, BY_SPAN, WAITS };

struct work {
    struct array data;
    struct array turns;
    ferry_graph *graph;
};

static void launch(ferry_queue *queue, const struct work *work)
{
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add_to_even"), ferry_range1(0, WORDS / 2),
                           ferry_in_place(work->data.span), 1));
}

/* `turns` holds 0, so a loop runs once. */
static void submit(ferry_queue *queue, const struct work *work, int way)
{
    const ferry_loop once = {work->turns.span, FERRY_WHILE_NONZERO, 0, 2};
    if (way == LAUNCH)
        launch(queue, work);
    else if (way == REPLAY)
        ASSERT_OK(ferry_graph_launch(queue, work->graph));
    else
        ASSERT_OK(ferry_graph_loop(queue, work->graph, once, NULL));
}

static void wait_for(const struct work *work, int wait)
{
    if (wait == BY_QUEUE) {
        ASSERT_OK(ferry_queue_wait(FERRY_ASYNC));
    } else if (wait == BY_EVENT) {
        ASSERT_OK(ferry_event_wait(record(FERRY_ASYNC)));
    } else if (wait == BY_QUERY) {
        for (const ferry_event event = record(FERRY_ASYNC); !is_complete(event);)
            sched_yield();
    } else if (wait == BY_SPAN) {
        ASSERT_OK(ferry_span_wait(work->data.span));
    }
}

static void expect_ones(const int32_t *data, int step, int wait)
{
    for (int i = WORDS - 2; i >= 0; i -= step)
        ASSERT_THAT(data[i] == 1, "word %d is %d after wait %d", i, data[i], wait);
}

static void run_rounds(const struct work *work, int way)
{
    for (int round = 0; round < ROUNDS * WAITS; round++) {
        const int wait = round % WAITS;
        memset(work->data.host, 0, WORDS * sizeof(int32_t));
        submit(wait == BY_BLOCKING ? FERRY_SYNC : FERRY_ASYNC, work, way);
        wait_for(work, wait);
        expect_ones(work->data.host, SAMPLE_STEP, wait);
        expect_ones(work->data.host, 2, wait);
    }
}

static void release(struct work work)
{
    ferry_graph_release(work.graph);
    release_array(work.turns);
    release_array(work.data);
}

TEST_EACH(writes_to_pinned_memory_have_landed_when_a_wait_returns, WAYS)
{
    struct work work = {new_array(PINNED, WORDS, 0), new_array(BUFFER, 1, 0), NULL};
    kernel("add_to_even");
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    launch(FERRY_ASYNC, &work);
    ASSERT_OK(ferry_graph_end(FERRY_ASYNC, &work.graph));
    run_rounds(&work, variant);
    release(work);
}

TEST_EACH(a_graphs_last_download_has_landed_when_a_wait_returns, 4)
{
    const int32_t one = 1;
    const struct array ones = new_array(BUFFER, WORDS, 0);
    struct work work = {new_array(variant / 2 == 0 ? PINNED : PAGEABLE, WORDS, 0),
                        new_array(BUFFER, 1, 0), NULL};
    ASSERT_OK(ferry_fill(FERRY_SYNC, ones.span, &one, sizeof one));
    ASSERT_OK(ferry_graph_begin(FERRY_ASYNC));
    ASSERT_OK(ferry_copy(FERRY_ASYNC, work.data.span, ones.span));
    ASSERT_OK(ferry_graph_end(FERRY_ASYNC, &work.graph));
    run_rounds(&work, variant % 2 == 0 ? REPLAY : LOOP);
    release(work);
    release_array(ones);
}
