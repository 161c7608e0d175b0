/* What no device at hand can show: the hash, other machines' keys, and other devices' limits. */
#include <stdio.h>
#include <string.h>

#include "core/program/cache.h"
#include "core/program/module.h"
#include "tests/support/test.h"

static void expect_digest(const char *piece, int repeats, const char *expected)
{
    struct sha256 hash;
    sha256_start(&hash);
    for (int i = 0; i < repeats; i++)
        sha256_add(&hash, piece, strlen(piece));
    const struct digest digest = sha256_finish(&hash);
    char text[2 * SHA256_BYTES + 1];
    for (size_t i = 0; i < SHA256_BYTES; i++)
        snprintf(text + 2 * i, 3, "%02x", digest.bytes[i]);
    ck_assert_str_eq(text, expected);
}

/* The digests are those of coreutils' sha256sum. */
TEST(the_hash_is_sha256_at_each_length_of_padding)
{
    expect_digest("a", 0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    expect_digest("abc", 1, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    expect_digest("a", 55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318");
    expect_digest("abcdefg", 8, "2c5e9855c334f91fb7e058c692e4f170688bda08446c22709989f01918aed323");
    expect_digest("a", 64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb");
    expect_digest("abc", 1000, "328de8f1895f8bb09f6e6b4c2012ef2b2a6f067cd002794b750aa040a6f6d8bd");
}

TEST(each_difference_gives_another_key)
{
    const struct backend one = {.name = "one"};
    const struct backend two = {.name = "two"};
    const ferry_stand_in stand_ins[] = {
        {"k", "e", "s", FERRY_CUDA_C}, {"K", "e", "s", FERRY_CUDA_C}, {"k", "E", "s", FERRY_CUDA_C},
        {"k", "e", "S", FERRY_CUDA_C}, {"k", "e", "s", FERRY_PTX},
    };
    struct digest keys[5 + COUNT_OF(stand_ins)] = {
        cache_key(&one, "ab", &(struct backend_source){.text = "c"}),
        cache_key(&two, "ab", &(struct backend_source){.text = "c"}),
        cache_key(&one, "aB", &(struct backend_source){.text = "c"}),
        cache_key(&one, "ab", &(struct backend_source){.text = "C"}),
        cache_key(&one, "a", &(struct backend_source){.text = "bc"}),
    };
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        keys[5 + i] = cache_key(&one, "ab", &(struct backend_source){"", "c", &stand_ins[i], 1});
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (size_t k = 0; k < i; k++)
            ASSERT_THAT(memcmp(&keys[i], &keys[k], sizeof *keys) != 0, "%zu and %zu", i, k);
}

TEST(a_device_without_doubles_refuses_a_double_parameter)
{
    const struct signature signature = {
        .name = "scale",
        .count = 2,
        .parameters = {{.name = "x", .role = ROLE_IN, .type = FERRY_TYPE_FLOAT},
                       {.name = "factor", .role = ROLE_VALUE, .type = FERRY_TYPE_DOUBLE}}};
    ferry_device_info device = {.name = "opencl:1"};
    ASSERT_FAILS(signature_check(&signature, &device), FERRY_ERROR_UNSUPPORTED, "scale", "factor",
                 "opencl:1", "double precision");
    device.has_double = true;
    ASSERT_OK(signature_check(&signature, &device));
}
