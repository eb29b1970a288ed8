#include "base/sort.h"

enum { FEW = 12, PIVOT_SAMPLE = 63, BUCKET_LIMIT = 1024 };

static void swap(pc_entry *a, pc_entry *b)
{
    const pc_entry held = *a;
    *a = *b;
    *b = held;
}

static void insertion_sort(pc_entry *entries, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        const pc_entry entry = entries[i];
        int64_t place = i;
        for (; place > 0 && pc_before(entry, entries[place - 1]); place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

/* Moves to the front an entry that belongs near `place`. The sample is scattered by a hash, so
 * that no pattern in real data makes every pivot a bad one. */
static void choose_pivot(pc_entry *entries, int64_t count, int64_t place)
{
    const int64_t sample = count > 16 * PIVOT_SAMPLE ? PIVOT_SAMPLE : (count > 100 ? 7 : 3);
    const int64_t stride = count / sample;
    uint64_t hash = (uint64_t)count;
    for (int64_t i = 0; i < sample; i++) {
        hash = pc_hash(hash, (uint64_t)i);
        const int64_t offset = (int64_t)((hash >> 44) * (uint64_t)stride >> 20);
        swap(&entries[i], &entries[i * stride + offset]);
    }
    const int64_t chosen = place * sample / count;
    pc_select(entries, sample, chosen);
    swap(&entries[0], &entries[chosen]);
}

/* Lomuto's scheme with an unconditional swap, which leaves no branch to mispredict. Returns where
 * the pivot ends up. */
static int64_t partition(pc_entry *entries, int64_t count, int64_t place)
{
    choose_pivot(entries, count, place);
    const pc_entry pivot = entries[0];
    int64_t split = 1;
    for (int64_t i = 1; i < count; i++) {
        const pc_entry entry = entries[i];
        entries[i] = entries[split];
        entries[split] = entry;
        split += pc_before(entry, pivot);
    }
    swap(&entries[0], &entries[split - 1]);
    return split - 1;
}

void pc_select(pc_entry *entries, int64_t count, int64_t place)
{
    while (count > FEW / 2 + 1) {
        const int64_t split = partition(entries, count, place);
        if (split == place)
            return;
        if (place < split) {
            count = split;
        } else {
            entries += split + 1;
            count -= split + 1;
            place -= split + 1;
        }
    }
    insertion_sort(entries, count);
}

/* Deals entries into as many buckets, by interpolating their keys, which leaves them nearly
 * sorted. Declines if the keys are too bunched for that. */
static bool bucket_sort(pc_entry *entries, int64_t count)
{
    double least = INFINITY;
    double most = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        least = pc_lesser(least, entries[i].key);
        most = pc_greater(most, entries[i].key);
    }
    const double scale = (double)(count - 1) / (most - least);
    if (!(scale > 0 && scale < INFINITY))
        return false;

    uint16_t buckets[BUCKET_LIMIT];
    uint16_t starts[BUCKET_LIMIT + 1];
    memset(starts, 0, (size_t)(count + 1) * sizeof *starts);
    int64_t collisions = 0;
    for (int64_t i = 0; i < count; i++) {
        buckets[i] = (uint16_t)((entries[i].key - least) * scale);
        collisions += starts[buckets[i] + 1]++;
    }
    if (collisions > FEW * count)
        return false;

    pc_entry dealt[BUCKET_LIMIT];
    for (int64_t i = 1; i < count; i++)
        starts[i] += starts[i - 1];
    for (int64_t i = 0; i < count; i++)
        dealt[starts[buckets[i]]++] = entries[i];
    pc_copy(entries, dealt, count, sizeof *entries);
    insertion_sort(entries, count);
    return true;
}

void pc_sort(pc_entry *entries, int64_t count)
{
    while (count > FEW) {
        if (count <= BUCKET_LIMIT && bucket_sort(entries, count))
            return;
        /* Recursing on the shorter side bounds the depth. */
        const int64_t split = partition(entries, count, count / 2);
        if (split < count / 2) {
            pc_sort(entries, split);
            entries += split + 1;
            count -= split + 1;
        } else {
            pc_sort(entries + split + 1, count - split - 1);
            count = split;
        }
    }
    insertion_sort(entries, count);
}
