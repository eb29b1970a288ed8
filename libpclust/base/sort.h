/* Sorting and selection under the library's one order: by key, then by id. */
#ifndef PC_BASE_SORT_H
#define PC_BASE_SORT_H

#include "base/common.h"

typedef struct pc_entry {
    double key;
    int64_t id;
} pc_entry;

/* Without branches, since the outcome is a coin toss wherever this is hot. */
static inline bool pc_before(pc_entry a, pc_entry b)
{
    return (int)(a.key < b.key) | ((int)(a.key <= b.key) & (int)(a.id < b.id));
}

/* No key may be NaN, and many entries equal in both key and id make these slow. */
void pc_sort(pc_entry *entries, int64_t count);

/* Puts at `place` the entry that sorting would, with only earlier entries before it. */
void pc_select(pc_entry *entries, int64_t count, int64_t place);

/* The first place in ascending `values` that holds `value` or more. */
static inline int64_t pc_lower_bound(const int64_t *values, int64_t count, int64_t value)
{
    int64_t first = 0;
    while (count > 0) {
        const int64_t half = count / 2;
        first += values[first + half] < value ? count - half : 0;
        count = half;
    }
    return first;
}

#endif
