/* Random numbers as a function of the seed, a purpose and a point's id, never of who asks. */
#ifndef PC_BASE_RANDOM_H
#define PC_BASE_RANDOM_H

#include <Random123/philox.h>

#include "base/common.h"

/* Renumbering these changes results. */
typedef enum pc_purpose {
    PC_RANDOM_PAIR_SAMPLE = 1,
    PC_RANDOM_SYMMETRY = 2,
    PC_RANDOM_KMEANS = 3,
    PC_RANDOM_SILHOUETTE = 4,
    PC_RANDOM_PARTITION = 5
} pc_purpose;

static inline uint64_t pc_random(uint64_t seed, pc_purpose purpose, int64_t id, int64_t draw)
{
    const philox2x64_ctr_t counter = {{(uint64_t)id, (uint64_t)purpose << 56 | (uint64_t)draw}};
    const philox2x64_key_t key = {{seed}};
    return philox2x64(counter, key).v[0];
}

/* Uniform, and strictly between 0 and 1. */
static inline double pc_random_unit(uint64_t seed, pc_purpose purpose, int64_t id, int64_t draw)
{
    return ((double)(pc_random(seed, purpose, id, draw) >> 12) + 0.5) * 0x1p-52;
}

#endif
