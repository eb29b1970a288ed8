/* Disjoint sets in one array: an item holds its parent or, if it is a root, minus its set's size.
 */
#ifndef PC_BASE_UNION_FIND_H
#define PC_BASE_UNION_FIND_H

#include "base/common.h"

static inline void pc_sets_init(int32_t *sets, int64_t count)
{
    memset(sets, -1, (size_t)count * sizeof *sets);
}

/* Halves the path on its way. */
static inline int32_t pc_sets_find(int32_t *sets, int32_t item)
{
    while (sets[item] >= 0) {
        const int32_t parent = sets[item];
        if (sets[parent] < 0)
            return parent;
        sets[item] = sets[parent];
        item = sets[parent];
    }
    return item;
}

/* Takes two different roots, and returns the one that remains. */
static inline int32_t pc_sets_unite(int32_t *sets, int32_t one, int32_t other)
{
    const int32_t larger = sets[one] <= sets[other] ? one : other;
    const int32_t smaller = one ^ other ^ larger;
    sets[larger] += sets[smaller];
    sets[smaller] = larger;
    return larger;
}

#endif
