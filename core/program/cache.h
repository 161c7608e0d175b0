/* The disk cache of compiled programs. A build never fails because of it. */
#ifndef FERRY_CORE_PROGRAM_CACHE_H
#define FERRY_CORE_PROGRAM_CACHE_H

#include <limits.h>

#include "backends/backend.h"
#include "core/program/sha256.h"

struct digest cache_key(const struct backend *backend, const char *identity,
                        const struct backend_source *source);

/* True if a sound entry of this user's was read into `binary`. */
bool cache_read(const struct digest *key, struct backend_binary *binary);

/* Stores an entry if it can, and removes the least recently used ones to keep within the size. */
void cache_write(const struct digest *key, const struct backend_binary *binary);

/* False if no setting gives one. */
bool cache_folder(char folder[PATH_MAX]);

struct cache_usage {
    size_t entries;
    size_t bytes;
};

/* Removes this user's oldest entries until they hold at most `limit` bytes, and tells what is left.
 * Other files in the folder are never touched. */
ferry_status cache_shrink(size_t limit, struct cache_usage *usage);

#endif
