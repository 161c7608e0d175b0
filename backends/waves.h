/* How many blocks a GPU should reduce with. A wave is as many as it runs at once. */
#ifndef FERRY_BACKENDS_WAVES_H
#define FERRY_BACKENDS_WAVES_H

#include <stdint.h>

/* Each block pays to finish a reduction, so it takes several tiles in turn. A range that has enough
 * of them runs in several waves, so that faster cores take over the work of slower ones. */
static inline uint64_t reduction_waves(uint64_t tiles, uint64_t blocks_in_wave)
{
    enum {
        TURNS = 6,     /* tiles that repay a block's finishing */
        MOST_WAVES = 8 /* past which the last block has too many results to gather */
    };
    const uint64_t waves = tiles / (blocks_in_wave * TURNS);
    if (waves > MOST_WAVES)
        return MOST_WAVES;
    return waves > 0 ? waves : 1;
}

#endif
