/* A binary heap of entries, with the earliest at place 0. The caller provides the room. */
#ifndef PC_BASE_HEAP_H
#define PC_BASE_HEAP_H

#include "base/sort.h"

typedef struct pc_heap {
    pc_entry *entries;
    int64_t count;
} pc_heap;

static inline void pc_heap_raise(pc_heap *heap, int64_t hole, pc_entry entry)
{
    for (; hole > 0 && pc_before(entry, heap->entries[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->entries[hole] = heap->entries[(hole - 1) / 2];
    heap->entries[hole] = entry;
}

static inline void pc_heap_push(pc_heap *heap, pc_entry entry)
{
    pc_heap_raise(heap, heap->count++, entry);
}

/* The hole sinks to the bottom before the last entry fills it, which leaves no branch to guess. */
static inline void pc_heap_pop(pc_heap *heap)
{
    pc_entry *entries = heap->entries;
    const int64_t count = --heap->count;
    int64_t hole = 0;
    for (int64_t child = 1; child < count; child = 2 * hole + 1) {
        child += pc_before(entries[child + 1], entries[child]);
        entries[hole] = entries[child];
        hole = child;
    }
    pc_heap_raise(heap, pc_min(hole, count), entries[count]);
}

#endif
