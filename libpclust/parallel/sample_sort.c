#include "parallel/sample_sort.h"

enum { BUCKET_SIZE = 512, MOST_BUCKETS = 4096, OVERSAMPLING = 4, SEARCHES_AT_ONCE = 8 };

struct sorting {
    const pc_entry *entries;
    pc_entry *sorted;
    int64_t buckets;      /* a power of two */
    pc_entry *splitters;  /* the earliest entry that each bucket but the first may take */
    uint16_t *choices;    /* each entry's bucket */
    int64_t chunk_length; /* of the runs of entries that one task deals out */
    int64_t chunks;
    int64_t *cursors; /* [chunks][buckets] */
};

static pc_entry *choose_splitters(pc_job *job, const pc_entry *entries, int64_t count,
                                  int64_t buckets)
{
    const int64_t size = buckets * OVERSAMPLING;
    const int64_t stride = count / size;
    pc_entry *sample = pc_alloc(job, size, sizeof *sample);
    for (int64_t i = 0; i < size; i++)
        sample[i] = entries[i * count / size + (int64_t)(pc_hash(1, (uint64_t)i) >> 1) % stride];
    pc_sort(sample, size);
    for (int64_t bucket = 0; bucket < buckets; bucket++)
        sample[bucket] = sample[bucket * OVERSAMPLING];
    return sample;
}

/* Several binary searches go in step, so that their loads overlap. */
static void choose_buckets(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct sorting *sorting = context;
    int64_t *counts = sorting->cursors + first / sorting->chunk_length * sorting->buckets;
    for (; first < end; first += SEARCHES_AT_ONCE) {
        const int64_t count = pc_min(SEARCHES_AT_ONCE, end - first);
        int64_t buckets[SEARCHES_AT_ONCE] = {0};
        for (int64_t step = sorting->buckets / 2; step > 0; step /= 2)
            for (int64_t i = 0; i < count; i++)
                buckets[i] += step * !pc_before(sorting->entries[first + i],
                                                sorting->splitters[buckets[i] + step]);
        for (int64_t i = 0; i < count; i++) {
            sorting->choices[first + i] = (uint16_t)buckets[i];
            counts[buckets[i]]++;
        }
    }
}

static void turn_counts_into_starts(const struct sorting *sorting)
{
    int64_t start = 0;
    for (int64_t bucket = 0; bucket < sorting->buckets; bucket++) {
        for (int64_t chunk = 0; chunk < sorting->chunks; chunk++) {
            int64_t *cursor = &sorting->cursors[chunk * sorting->buckets + bucket];
            start += *cursor;
            *cursor = start - *cursor;
        }
    }
}

static void deal(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct sorting *sorting = context;
    int64_t *cursors = sorting->cursors + first / sorting->chunk_length * sorting->buckets;
    for (int64_t i = first; i < end; i++)
        sorting->sorted[cursors[sorting->choices[i]]++] = sorting->entries[i];
}

static void sort_buckets(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct sorting *sorting = context;
    const int64_t *ends = sorting->cursors + (sorting->chunks - 1) * sorting->buckets;
    for (int64_t bucket = first; bucket < end; bucket++) {
        const int64_t start = bucket > 0 ? ends[bucket - 1] : 0;
        pc_sort(sorting->sorted + start, ends[bucket] - start);
    }
}

pc_entry *pc_sorted(pc_job *job, const pc_entry *entries, int64_t count)
{
    if (count < 8 * BUCKET_SIZE) {
        pc_entry *sorted = pc_duplicate(job, entries, count, sizeof *entries);
        pc_sort(sorted, count);
        return sorted;
    }
    struct sorting sorting = {.entries = entries,
                              .sorted = pc_alloc(job, count, sizeof *entries),
                              .buckets = 1,
                              .choices = pc_alloc(job, count, sizeof(uint16_t)),
                              .chunk_length = pc_divide_up(count, job->threads)};
    while (sorting.buckets < MOST_BUCKETS && sorting.buckets * BUCKET_SIZE < count)
        sorting.buckets *= 2;
    sorting.chunks = pc_divide_up(count, sorting.chunk_length);
    sorting.splitters = choose_splitters(job, entries, count, sorting.buckets);
    sorting.cursors = pc_alloc_zero(job, sorting.chunks * sorting.buckets, sizeof(int64_t));

    pc_parallel(job, NULL, count, sorting.chunk_length, choose_buckets, &sorting);
    turn_counts_into_starts(&sorting);
    pc_parallel(job, NULL, count, sorting.chunk_length, deal, &sorting);
    pc_parallel(job, NULL, sorting.buckets, 8, sort_buckets, &sorting);
    pc_free(job, sorting.cursors);
    pc_free(job, sorting.splitters);
    pc_free(job, sorting.choices);
    return sorting.sorted;
}
