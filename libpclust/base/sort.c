#include "base/sort.h"

enum { FEW = 7, RANK_LIMIT = 64, MOST_COLLISIONS = 12, PIVOT_SAMPLE = 63, BUCKET_LIMIT = 1024 };

static void swap(pc_entry *a, pc_entry *b)
{
    const pc_entry held = *a;
    *a = *b;
    *b = held;
}

/* `from` may be `entries`. Fastest when they are nearly in order. */
static inline void insertion_sort(pc_entry *entries, const pc_entry *from, int64_t count)
{
    double greatest = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        const pc_entry entry = from[i];
        int64_t place = i;
        if (entry.key <= greatest)
            for (; place > 0 && pc_before(entry, entries[place - 1]); place--)
                entries[place] = entries[place - 1];
        entries[place] = entry;
        greatest = pc_greater(greatest, entry.key);
    }
}

/* Maps keys onto 0 to `top` as (key - least) * scale. The scale is 0 if they have no finite range.
 */
struct interpolation {
    double least;
    double scale;
};

static struct interpolation interpolate(const pc_entry *entries, int64_t count, int64_t top)
{
    double least[2] = {entries[count - 1].key, entries[count - 1].key};
    double most[2] = {least[0], least[0]};
    for (int64_t i = 0; i + 1 < count; i += 2) {
        for (int lane = 0; lane < 2; lane++) {
            least[lane] = pc_lesser(least[lane], entries[i + lane].key);
            most[lane] = pc_greater(most[lane], entries[i + lane].key);
        }
    }
    const double low = pc_lesser(least[0], least[1]);
    const double scale = (double)top / (pc_greater(most[0], most[1]) - low);
    return (struct interpolation){low, scale < INFINITY ? scale : 0};
}

typedef int16_t shorts __attribute__((vector_size(16)));

/* Short lists are the hot ones, and branches are what they cost. Each entry gets a distinct short
 * code that follows its key, and goes to the place that the count of smaller codes gives it, which
 * leaves next to nothing for an insertion sort. */
PC_INLINE void rank_sort(int vectors, pc_entry *entries, int64_t count)
{
    const int room = 8 * vectors;
    const struct interpolation map = interpolate(entries, count, INT16_MAX / room);
    if (map.scale == 0) {
        insertion_sort(entries, entries, count);
        return;
    }
    union {
        shorts vectors[RANK_LIMIT / 8];
        int16_t lanes[RANK_LIMIT];
    } codes, ranks;
    shorts smaller[RANK_LIMIT / 8];
    for (int v = 0; v < vectors; v++)
        codes.vectors[v] = smaller[v] = (shorts){0};
    for (int i = 0; i < count; i++)
        codes.lanes[i] = (int16_t)((int)((entries[i].key - map.least) * map.scale) * room + i);
    for (int i = 0; i < count; i++)
        for (int v = 0; v < vectors; v++)
            smaller[v] -= codes.vectors[v] > codes.lanes[i];
    for (int v = 0; v < vectors; v++)
        ranks.vectors[v] = smaller[v];

    pc_entry ranked[RANK_LIMIT];
    for (int i = 0; i < count; i++)
        ranked[ranks.lanes[i]] = entries[i];
    insertion_sort(entries, ranked, count);
}

static void sort_short_list(pc_entry *entries, int64_t count)
{
    if (count <= FEW)
        insertion_sort(entries, entries, count);
    else if (count <= RANK_LIMIT / 2)
        rank_sort(RANK_LIMIT / 16, entries, count);
    else
        rank_sort(RANK_LIMIT / 8, entries, count);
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
    while (count > RANK_LIMIT / 2) {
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
    sort_short_list(entries, count);
}

/* Deals entries into as many buckets, which leaves them nearly sorted. Declines if the keys are too
 * bunched for that. */
static bool bucket_sort(pc_entry *entries, int64_t count)
{
    const struct interpolation map = interpolate(entries, count, count - 1);
    if (map.scale == 0)
        return false;

    uint16_t buckets[BUCKET_LIMIT];
    uint16_t starts[BUCKET_LIMIT + 1];
    memset(starts, 0, (size_t)(count + 1) * sizeof *starts);
    int64_t collisions = 0;
    for (int64_t i = 0; i < count; i++) {
        buckets[i] = (uint16_t)((entries[i].key - map.least) * map.scale);
        collisions += starts[buckets[i] + 1]++;
    }
    if (collisions > MOST_COLLISIONS * count)
        return false;

    pc_entry dealt[BUCKET_LIMIT];
    for (int64_t i = 1; i < count; i++)
        starts[i] += starts[i - 1];
    for (int64_t i = 0; i < count; i++)
        dealt[starts[buckets[i]]++] = entries[i];
    insertion_sort(entries, dealt, count);
    return true;
}

void pc_sort(pc_entry *entries, int64_t count)
{
    while (count > RANK_LIMIT) {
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
    sort_short_list(entries, count);
}
