/* Where work really runs, by the SM ids that a kernel records. */
#include <string.h>

#include "tests/cuda/common.h"

enum { MAX_SMS = 1024, MAX_PARTS = 5, TEAMS = 8192 };
enum { LAUNCH, REPLAY, LOOP, WAYS };

static int cores_of(ferry_device *device)
{
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(device, &info));
    return info->cores;
}

static void split_or_skip(ferry_device *device, int count, ferry_device **parts)
{
    const ferry_status status = ferry_device_split(device, count, parts);
    if (status == FERRY_ERROR_UNSUPPORTED)
        test_skip(ferry_error_message());
    ASSERT_OK(status);
}

/* The last word stays 0, and so ends a loop after one turn. */
static void mark_sms(ferry_device *part, int way, int seen[MAX_SMS])
{
    ferry_kernel *mark = common_kernel("mark");
    ferry_queue *queue;
    ferry_graph *graph = NULL;
    memset(seen, 0, MAX_SMS * sizeof *seen);
    ASSERT_OK(ferry_queue_create(part, &queue));
    ASSERT_OK(ferry_map(queue, FERRY_ARRAY(seen, MAX_SMS), FERRY_TO));
    if (way != LAUNCH)
        ASSERT_OK(ferry_graph_begin(queue));
    ASSERT_OK(FERRY_LAUNCH(queue, mark, ferry_range1(0, TEAMS), seen));
    if (way != LAUNCH)
        ASSERT_OK(ferry_graph_end(queue, &graph));
    if (way == REPLAY)
        ASSERT_OK(ferry_graph_launch(queue, graph));
    if (way == LOOP)
        ASSERT_OK(ferry_graph_loop(queue, graph,
                                   (ferry_loop){ferry_present(FERRY_ARRAY(seen + MAX_SMS - 1, 1)),
                                                FERRY_WHILE_NONZERO, 0, 2},
                                   NULL));
    ASSERT_OK(ferry_unmap(queue, FERRY_ARRAY(seen, MAX_SMS), FERRY_FROM));
    ASSERT_OK(ferry_queue_wait(queue));
    ferry_graph_release(graph);
    ferry_queue_release(queue);
}

static void check_parts_tile(ferry_device *whole, int count, int way)
{
    ferry_device *parts[MAX_PARTS];
    int unclaimed[MAX_SMS];
    int seen[MAX_SMS];
    int total = 0;
    mark_sms(whole, LAUNCH, unclaimed);
    split_or_skip(whole, count, parts);
    for (int p = 0; p < count; p++) {
        int used = 0;
        mark_sms(parts[p], way, seen);
        for (int sm = 0; sm < MAX_SMS; sm++) {
            ASSERT_THAT(unclaimed[sm] >= seen[sm], "SM %d is not part %d's of %d", sm, p, count);
            unclaimed[sm] -= seen[sm];
            used += seen[sm];
        }
        ASSERT_THAT(used == cores_of(parts[p]), "part %d ran on %d SMs of its %d", p, used,
                    cores_of(parts[p]));
        total += used;
        ferry_device_release(parts[p]);
    }
    ASSERT(total == cores_of(whole));
}

TEST_EACH(launches_graphs_and_loops_stay_on_disjoint_sms, WAYS)
{
    check_parts_tile(NULL, 1, variant);
    check_parts_tile(NULL, 2, variant);
    check_parts_tile(NULL, MAX_PARTS, variant);
}

/* The second half holds the SMs that the driver left over. */
TEST_EACH(parts_of_a_part_stay_inside_it, 2)
{
    ferry_device *halves[2];
    split_or_skip(NULL, 2, halves);
    check_parts_tile(halves[variant], 2, LAUNCH);
    ferry_device_release(halves[0]);
    ferry_device_release(halves[1]);
}

TEST(more_parts_than_sm_groups_are_refused)
{
    ferry_device *parts[MAX_SMS];
    split_or_skip(NULL, 1, parts);
    ferry_device_release(parts[0]);
    ASSERT_FAILS(ferry_device_split(NULL, cores_of(NULL), parts), FERRY_ERROR_LIMIT, "at most");
}

TEST(a_part_reduces_to_the_same_bits_as_its_gpu)
{
    ferry_kernel *harmonic = common_kernel("harmonic");
    ferry_device *parts[2];
    float sums[2];
    split_or_skip(NULL, 2, parts);
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, harmonic, ferry_range1(0, 10000000), &sums[0]));
    ASSERT_OK(ferry_device_use(parts[1]));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, harmonic, ferry_range1(0, 10000000), &sums[1]));
    ASSERT_OK(ferry_device_use(NULL));
    ASSERT(sums[0] == sums[1] && sums[0] > 16.69F && sums[0] < 16.70F);
    ferry_device_release(parts[0]);
    ferry_device_release(parts[1]);
}
