/* SHA-256. */
#include "core/program/sha256.h"

#include <string.h>

/* The first 32 bits of the fractions of the square roots, and the cube roots, of the primes. */
static const uint32_t square_roots[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                         0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
static const uint32_t cube_roots[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void absorb(uint32_t *state, const unsigned char *block)
{
    uint32_t schedule[64];
    for (int i = 0; i < 16; i++, block += 4)
        schedule[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 |
                      (uint32_t)block[2] << 8 | block[3];
    for (int i = 16; i < 64; i++) {
        const uint32_t far = schedule[i - 15];
        const uint32_t near = schedule[i - 2];
        schedule[i] = schedule[i - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) +
                      schedule[i - 7] + (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }

    /* The eight working words stay where they are, and their roles move round instead. */
    uint32_t work[8];
    memcpy(work, state, sizeof work);
#pragma GCC unroll 8
    for (unsigned i = 0; i < 64; i++) {
        const uint32_t a = work[(0 - i) % 8];
        const uint32_t b = work[(1 - i) % 8];
        const uint32_t c = work[(2 - i) % 8];
        const uint32_t e = work[(4 - i) % 8];
        const uint32_t choice = (e & work[(5 - i) % 8]) ^ (~e & work[(6 - i) % 8]);
        const uint32_t sum = work[(7 - i) % 8] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                             choice + cube_roots[i] + schedule[i];
        work[(3 - i) % 8] += sum;
        work[(7 - i) % 8] =
            sum + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    }
    for (int i = 0; i < 8; i++)
        state[i] += work[i];
}

void sha256_start(struct sha256 *hash)
{
    memcpy(hash->state, square_roots, sizeof hash->state);
    hash->length = 0;
}

void sha256_add(struct sha256 *hash, const void *bytes, size_t length)
{
    for (const unsigned char *next = bytes; length > 0;) {
        const size_t held = hash->length % SHA256_BLOCK_BYTES;
        const size_t room = SHA256_BLOCK_BYTES - held;
        const size_t taken = length < room ? length : room;
        memcpy(hash->pending + held, next, taken);
        if (taken == room)
            absorb(hash->state, hash->pending);
        hash->length += taken;
        next += taken;
        length -= taken;
    }
}

struct digest sha256_finish(struct sha256 *hash)
{
    unsigned char bits[8];
    for (int i = 0; i < 8; i++)
        bits[i] = (unsigned char)(hash->length * 8 >> (56 - 8 * i));
    sha256_add(hash, "\x80", 1);
    while (hash->length % SHA256_BLOCK_BYTES != SHA256_BLOCK_BYTES - sizeof bits)
        sha256_add(hash, "", 1);
    sha256_add(hash, bits, sizeof bits);

    struct digest digest;
    for (int i = 0; i < SHA256_BYTES; i++)
        digest.bytes[i] = (unsigned char)(hash->state[i / 4] >> (24 - 8 * (i % 4)));
    return digest;
}
