/* Users' pinned memory. */
#include "core/pinned.h"

#include "core/memory.h"
#include "core/process.h"
#include "core/ranges.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static struct ranges registry;
static atomic_bool is_used; /* spares programs that pin nothing the lock */

ferry_status pinned_find(const void *host, size_t bytes, struct block **block)
{
    *block = NULL;
    if (!atomic_load_explicit(&is_used, memory_order_relaxed))
        return FERRY_OK;
    const uintptr_t begin = (uintptr_t)host;
    ferry_status status = FERRY_OK;
    pthread_rwlock_rdlock(&lock);
    const struct range *range = ranges_find(&registry, begin, begin + bytes);
    if (range != NULL && range->begin <= begin && begin + bytes <= range->end) {
        *block = range->value;
        block_retain(*block);
    } else if (range != NULL) {
        const struct block *crossed = range->value;
        status = fail(FERRY_ERROR_ARGUMENT,
                      "the %zu bytes at %p run outside the pinned allocation of %zu bytes at %p",
                      bytes, host, crossed->bytes, crossed->pinned.host);
    }
    pthread_rwlock_unlock(&lock);
    return status;
}

ferry_status ferry_pinned_create(ferry_device *device, size_t bytes, void **host)
{
    REQUIRE(host);
    TRY(device_resolve(device, &device));
    TRY(device_status(device));
    struct block *block;
    TRY(memory_take(device->root, POOL_PINNED, NULL, bytes > 0 ? bytes : 1, &block));
    const uintptr_t begin = (uintptr_t)block->pinned.host;
    pthread_rwlock_wrlock(&lock);
    const ferry_status status = ranges_reserve(&registry);
    if (status == FERRY_OK)
        ranges_insert(&registry, (struct range){begin, begin + block->bytes, block});
    is_used = true;
    pthread_rwlock_unlock(&lock);
    if (status == FERRY_OK)
        *host = block->pinned.host;
    else
        block_drop(block);
    return status;
}

void ferry_pinned_release(void *host)
{
    if (host == NULL || process_is_forked())
        return;
    const uintptr_t begin = (uintptr_t)host;
    pthread_rwlock_wrlock(&lock);
    const struct range *range = ranges_find(&registry, begin, begin + 1);
    struct block *block = range != NULL && range->begin == begin ? range->value : NULL;
    if (block != NULL)
        ranges_remove(&registry, begin);
    pthread_rwlock_unlock(&lock);
    if (block != NULL)
        block_abandon(block);
}
