/* SHA-256, as FIPS 180-4 defines it. */
#ifndef FERRY_CORE_PROGRAM_SHA256_H
#define FERRY_CORE_PROGRAM_SHA256_H

#include <stddef.h>
#include <stdint.h>

enum { SHA256_BLOCK_BYTES = 64, SHA256_BYTES = 32 };

struct digest {
    unsigned char bytes[SHA256_BYTES];
};

struct sha256 {
    uint32_t state[8];
    uint64_t length;
    unsigned char pending[SHA256_BLOCK_BYTES];
};

void sha256_start(struct sha256 *hash);
void sha256_add(struct sha256 *hash, const void *bytes, size_t length);
struct digest sha256_finish(struct sha256 *hash);

#endif
