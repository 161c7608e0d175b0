/* Copies and fills. */
#include "tests/conformance/common.h"

TEST_EACH(a_copy_moves_its_bytes_and_no_others, MEMORY_PAIRS)
{
    struct array to = new_array((enum memory)(variant / MEMORY_KINDS), N, 0);
    struct array from = new_array((enum memory)(variant % MEMORY_KINDS), N, 5000);
    ASSERT_OK(ferry_copy(FERRY_SYNC, part_of(to, 3, 900), part_of(from, 17, 900)));
    ASSERT_SPAN_COUNTS(part_of(to, 0, 3), 0);
    ASSERT_SPAN_COUNTS(part_of(to, 3, 900), 5017);
    ASSERT_SPAN_COUNTS(part_of(to, 903, N - 903), 903);
    ASSERT_SPAN_COUNTS(from.span, 5000);
    release_array(to);
    release_array(from);
}

TEST_EACH(a_copy_within_an_array_may_touch_but_not_overlap, MEMORY_KINDS)
{
    struct array data = new_array((enum memory)variant, 200, 0);
    ASSERT_FAILS(ferry_copy(FERRY_SYNC, part_of(data, 99, 100), part_of(data, 0, 100)),
                 FERRY_ERROR_ARGUMENT, "overlap");
    ASSERT_SPAN_COUNTS(data.span, 0);
    ASSERT_OK(ferry_copy(FERRY_SYNC, part_of(data, 100, 100), part_of(data, 0, 100)));
    ASSERT_SPAN_COUNTS(part_of(data, 100, 100), 0);
    release_array(data);
}

TEST(a_copy_between_sizes_that_differ_names_both)
{
    struct array to = new_array(BUFFER, N, 0);
    struct array from = new_array(PAGEABLE, N, 9);
    ASSERT_FAILS(ferry_copy(FERRY_SYNC, part_of(to, 0, 100), part_of(from, 0, 101)),
                 FERRY_ERROR_ARGUMENT, "400", "404");
    ASSERT_FAILS(ferry_copy(FERRY_SYNC, part_of(to, 0, 0), part_of(from, 0, 1)),
                 FERRY_ERROR_ARGUMENT);
    ASSERT_SPAN_COUNTS(to.span, 0);
    release_array(to);
    release_array(from);
}

TEST(a_span_outside_its_buffer_is_refused_everywhere)
{
    struct array data = new_array(BUFFER, 100, 0);
    struct array host = new_array(PAGEABLE, 100, 9);
    const ferry_span spans[] = {
        ferry_buffer_span(data.buffer, 4, 400),
        ferry_buffer_span(data.buffer, 404, 0),
        ferry_buffer_span(data.buffer, SIZE_MAX - 3, 8),
        FERRY_BUFFER(data.buffer, int32_t, -1, 2),
        FERRY_BUFFER(data.buffer, int32_t, 0, -1),
        FERRY_BUFFER(data.buffer, int32_t, 0, SIZE_MAX / 4 + 2),
    };
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        ferry_address address;
        ASSERT_FAILS(ferry_copy(FERRY_SYNC, spans[i], ferry_host_span(host.host, spans[i].bytes)),
                     FERRY_ERROR_ARGUMENT);
        ASSERT_FAILS(ferry_fill(FERRY_SYNC, spans[i], "x", 1), FERRY_ERROR_ARGUMENT, "buffer");
        ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ferry_range1(0, 1), spans[i], 1),
                     FERRY_ERROR_ARGUMENT, "data");
        ASSERT_FAILS(ferry_span_wait(spans[i]), FERRY_ERROR_ARGUMENT);
        ASSERT_FAILS(ferry_span_address(NULL, spans[i], &address), FERRY_ERROR_ARGUMENT);
    }
    ASSERT_SPAN_COUNTS(data.span, 0);
    release_array(data);
    release_array(host);
}

TEST(a_host_span_that_cannot_exist_is_refused)
{
    int32_t word = 0;
    const ferry_span spans[] = {ferry_host_span(NULL, 4), FERRY_ARRAY(&word, -1),
                                ferry_host_span(&word, SIZE_MAX - 8)};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        ASSERT_FAILS(ferry_fill(FERRY_SYNC, spans[i], "x", 1), FERRY_ERROR_ARGUMENT);
        ASSERT_FAILS(ferry_map(FERRY_SYNC, spans[i], 0), FERRY_ERROR_ARGUMENT);
        ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ferry_range1(0, 1), spans[i], 1),
                     FERRY_ERROR_ARGUMENT, "data");
        ASSERT(!ferry_is_present(NULL, spans[i]));
    }
}

TEST(constant_memory_is_never_a_target)
{
    static const int32_t constants[2] = {1, 2};
    const ferry_span span = FERRY_ARRAY(constants, 2);
    struct array data = new_array(BUFFER, 2, 0);
    ASSERT_FAILS(ferry_copy(FERRY_SYNC, span, data.span), FERRY_ERROR_ARGUMENT, "const");
    ASSERT_FAILS(ferry_fill(FERRY_SYNC, span, "x", 1), FERRY_ERROR_ARGUMENT, "const");
    ASSERT_FAILS(FERRY_LAUNCH(FERRY_SYNC, kernel("add"), ferry_range1(0, 2), span, 1),
                 FERRY_ERROR_ARGUMENT, "const", "data");
    ASSERT_OK(ferry_copy(FERRY_SYNC, data.span, span));
    ASSERT_SPAN_COUNTS(data.span, 1);
    release_array(data);
}

TEST(in_a_copy_or_a_fill_a_host_span_means_host_memory_though_mapped)
{
    struct array mapped = new_array(MAPPED, N, 0);
    struct array data = new_array(BUFFER, N, 7000);
    const ferry_span host = FERRY_ARRAY(mapped.host, N);
    ASSERT_OK(ferry_copy(FERRY_SYNC, host, data.span));
    ASSERT_COUNTS(mapped.host, N, 7000);
    ASSERT_OK(ferry_fill(FERRY_SYNC, host, "", 1));
    ASSERT(mapped.host[0] == 0 && mapped.host[N - 1] == 0);
    ASSERT_SPAN_COUNTS(mapped.span, 0);
    release_array(mapped);
    release_array(data);
}

static ferry_span bytes_of(struct array array, size_t offset, size_t bytes)
{
    if (array.memory == BUFFER)
        return ferry_buffer_span(array.buffer, offset, bytes);
    const ferry_span host = ferry_host_span((char *)array.host + offset, bytes);
    return array.memory == MAPPED ? ferry_present(host) : host;
}

static void check_fill(enum memory memory, const char *pattern, size_t width, size_t repeats)
{
    const size_t count = (repeats + 8) * width / sizeof(int32_t);
    struct array data = new_array(memory, count, 0);
    struct array expected = new_array(PAGEABLE, count, 0);
    struct array seen = new_array(PAGEABLE, count, -1);
    for (size_t i = 0; i < repeats; i++)
        memcpy((char *)expected.host + (3 + i) * width, pattern, width);
    ASSERT_OK(ferry_fill(FERRY_ASYNC, bytes_of(data, 3 * width, repeats * width), pattern, width));
    ASSERT_OK(ferry_copy(FERRY_SYNC, seen.span, data.span));
    ASSERT_THAT(memcmp(seen.host, expected.host, seen.span.bytes) == 0,
                "%zu repeats of %zu bytes are wrong", repeats, width);
    release_array(data);
    release_array(expected);
    release_array(seen);
}

TEST_EACH(a_fill_repeats_each_size_of_pattern, MEMORY_KINDS)
{
    const size_t repeats[] = {0, 1, 1001, 100003};
    for (size_t width = 1; width <= 16; width *= 2) {
        for (size_t i = 0; i < COUNT_OF(repeats); i++)
            check_fill((enum memory)variant, "0123456789abcdef", width, repeats[i]);
        check_fill((enum memory)variant, "ababababababababa", width, 77);
        check_fill((enum memory)variant, "aaaaaaaaaaaaaaab", width, 77);
    }
}

TEST_EACH(a_fill_refuses_a_pattern_that_does_not_fit, 2)
{
    const char pattern[32] = "";
    struct array data = new_array(variant == 0 ? BUFFER : MAPPED, 96, 0);
    const size_t widths[] = {0, 3, 12, 32};
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        ASSERT_FAILS(ferry_fill(FERRY_SYNC, data.span, pattern, widths[i]), FERRY_ERROR_ARGUMENT,
                     "pattern");
    ASSERT_FAILS(ferry_fill(FERRY_SYNC, bytes_of(data, 0, 12), pattern, 8), FERRY_ERROR_ARGUMENT,
                 "multiple");
    ASSERT_FAILS(ferry_fill(FERRY_SYNC, bytes_of(data, 4, 16), pattern, 8), FERRY_ERROR_ARGUMENT,
                 "multiple");
    ASSERT_SPAN_COUNTS(data.span, 0);
    release_array(data);
}
