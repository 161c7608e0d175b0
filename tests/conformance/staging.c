/* Pageable copies at every size where the core changes how it stages them. */
#include "tests/conformance/common.h"

enum { SMALLEST_POWER = 12, LARGEST_POWER = 25, MARGIN = 64, UNTOUCHED = 0xee };

/* Bytes with no short period, so that a chunk in the wrong place shows. */
static unsigned char *new_noise(size_t bytes)
{
    const size_t count = bytes / sizeof(uint64_t) + 1;
    uint64_t *words = allocate(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = (i + bytes) * UINT64_C(0x9e3779b97f4a7c15);
    return (unsigned char *)words;
}

static void assert_untouched(const unsigned char *margin)
{
    for (size_t i = 0; i < MARGIN; i++)
        ASSERT(margin[i] == UNTOUCHED);
}

/* Pinned memory is the witness, because its copies are not staged. */
struct rig {
    ferry_buffer *buffer;
    unsigned char *noise;
    unsigned char *back;
    unsigned char *witness;
};

static struct rig new_rig(size_t bytes, size_t offset)
{
    struct rig rig = {.noise = new_noise(bytes + MARGIN), .back = allocate(bytes + 3 * MARGIN)};
    ASSERT_OK(ferry_buffer_create(NULL, offset + bytes + MARGIN, &rig.buffer));
    ASSERT_OK(ferry_pinned_create(NULL, bytes + 2 * MARGIN, (void **)&rig.witness));
    return rig;
}

static void release_rig(struct rig rig)
{
    ferry_buffer_release(rig.buffer);
    ferry_pinned_release(rig.witness);
    free(rig.noise);
    free(rig.back);
}

static void round_trip(struct rig rig, ferry_queue *queue, size_t offset, size_t skew, size_t bytes)
{
    const ferry_span device = ferry_buffer_span(rig.buffer, offset, bytes);
    const ferry_span framed = ferry_buffer_span(rig.buffer, offset - MARGIN, bytes + 2 * MARGIN);
    const unsigned char *from = rig.noise + skew;
    unsigned char *back = rig.back + skew + MARGIN;
    memset(back - MARGIN, UNTOUCHED, bytes + 2 * MARGIN);
    ASSERT_OK(ferry_fill(queue, framed, &(unsigned char){UNTOUCHED}, 1));
    ASSERT_OK(ferry_copy(queue, device, ferry_host_span(from, bytes)));
    ASSERT_OK(ferry_copy(queue, ferry_host_span(back, bytes), device));
    ASSERT_OK(ferry_copy(FERRY_SYNC, ferry_host_span(rig.witness, framed.bytes), framed));
    ASSERT_THAT(memcmp(rig.witness + MARGIN, from, bytes) == 0,
                "an upload of %zu bytes to offset %zu is wrong", bytes, offset);
    ASSERT_THAT(memcmp(back, from, bytes) == 0, "a download of %zu bytes from offset %zu is wrong",
                bytes, offset);
    assert_untouched(rig.witness);
    assert_untouched(rig.witness + MARGIN + bytes);
    assert_untouched(back - MARGIN);
    assert_untouched(back + bytes);
}

static void check_around(size_t power)
{
    struct rig rig = new_rig(power + 1, power + 1);
    for (size_t side = 0; side < 3; side++) {
        round_trip(rig, FERRY_SYNC, power - 1 + side, side, power - 1 + side);
        round_trip(rig, FERRY_ASYNC, power + 1 - side, 3 + side, power - 1 + side);
    }
    release_rig(rig);
}

TEST_EACH(sizes_and_offsets_on_either_side_of_a_power_of_two, LARGEST_POWER - SMALLEST_POWER + 1)
{
    check_around((size_t)1 << (SMALLEST_POWER + variant));
    ASSERT_OK(ferry_device_trim(NULL));
}

TEST(sizes_on_either_side_of_a_whole_number_of_chunks)
{
    for (size_t chunk = 128 * KIB; chunk <= 4 * MIB; chunk *= 2)
        check_around(3 * chunk);
    ASSERT_OK(ferry_device_trim(NULL));
}

TEST(the_smallest_sizes)
{
    struct rig rig = new_rig(33, 2 * MARGIN);
    for (size_t bytes = 0; bytes <= 33; bytes++)
        round_trip(rig, bytes % 2 == 0 ? FERRY_SYNC : FERRY_ASYNC, MARGIN + bytes, 1, bytes);
    release_rig(rig);
}

static void copy_and_launch(int index, void *context)
{
    (void)context;
    const size_t count = (index % 2 == 0 ? MIB : 40 * KIB) + (size_t)index;
    ferry_queue *queue = index < 2 ? FERRY_SYNC : FERRY_ASYNC;
    struct array host = new_array(PAGEABLE, count, index);
    struct array data = new_array(BUFFER, count, 0);
    ASSERT_OK(FERRY_LAUNCH(queue, kernel("add"), ferry_range1(0, (int64_t)count), host.span, 1));
    ASSERT_OK(ferry_copy(queue, data.span, host.span));
    ASSERT_SPAN_COUNTS(data.span, index + 1);
    release_array(host);
    release_array(data);
}

TEST_EACH_ALONE(copies_may_be_larger_than_the_whole_staging_pool, 3)
{
    const char *const texts[] = {"0", "200K", "1M"};
    const size_t caps[] = {0, 200 * KIB, MIB};
    setenv("FERRY_STAGING_MEMORY", texts[variant], 1);
    run_threads(4, copy_and_launch, NULL);
    /* A pool too small for any block still has to lend each thread one. */
    ck_assert_uint_le(settled(FERRY_COUNT_PINNED_BYTES_HELD), caps[variant] + 2 * MIB);

    /* Held-back work must not keep the pool from everyone else. */
    struct array waiting = new_array(PAGEABLE, MIB, 0);
    for (int kind = 0; kind < GATE_KINDS; kind++) {
        struct gate *gate = hold(FERRY_ASYNC, kind);
        for (size_t part = 0; part < 32; part++)
            ASSERT_OK(FERRY_LAUNCH(FERRY_ASYNC, kernel("add"), ferry_range1(0, 32 * KIB),
                                   part_of(waiting, part * 32 * KIB, 32 * KIB), 1));
        run_threads(2, copy_and_launch, NULL);
        gate_open(gate);
        ASSERT_SPAN_COUNTS(waiting.span, kind + 1);
    }
    release_array(waiting);
}

TEST_ALONE(one_staging_thread_is_enough)
{
    setenv("FERRY_STAGING_THREADS", "1", 1);
    run_threads(4, copy_and_launch, NULL);
}
