#include "spread/duplicates.h"

#include "spread/groups.h"

enum { PREFETCH_AHEAD = 16 };

struct hashing {
    const pc_points *points;
    int64_t stride;
    double *scratch;
    int64_t *hashes;
};

static void hash_points(void *context, int64_t first, int64_t end, int worker)
{
    const struct hashing *hashing = context;
    for (int64_t point = first; point < end; point++) {
        const double *values =
            pc_point(hashing->points, point, hashing->scratch + worker * hashing->stride);
        hashing->hashes[point] = pc_point_hash(values, hashing->points->norm.dims);
    }
}

int64_t *pc_point_hashes(pc_job *job, const pc_points *points)
{
    struct hashing hashing = {points, pc_round_up(points->norm.dims, 8), NULL, NULL};
    hashing.scratch = pc_alloc(job, job->threads * hashing.stride, sizeof(double));
    hashing.hashes = pc_alloc(job, points->rows.count, sizeof(int64_t));
    pc_parallel(job, NULL, points->rows.count, 32 * pc_points_per_block(points), hash_points,
                &hashing);
    pc_free(job, hashing.scratch);
    return hashing.hashes;
}

static bool are_identical(const pc_points *points, int64_t a, int64_t b)
{
    for (int64_t axis = 0; axis < points->norm.dims; axis++)
        if (pc_point_coordinate(points, a, axis) != pc_point_coordinate(points, b, axis))
            return false;
    return true;
}

int32_t *pc_first_copies(pc_job *job, const pc_points *points)
{
    const int64_t count = points->rows.count;
    int64_t *hashes = pc_point_hashes(job, points);
    int64_t size = 2;
    while (size < 2 * count)
        size *= 2;
    int32_t *table = pc_alloc(job, size, sizeof *table);
    memset(table, -1, (size_t)size * sizeof *table);

    int32_t *firsts = pc_alloc(job, count, sizeof *firsts);
    for (int64_t point = 0; point < count; point++) {
        __builtin_prefetch(&table[hashes[pc_min(point + PREFETCH_AHEAD, count - 1)] & (size - 1)]);
        int64_t slot = hashes[point] & (size - 1);
        while (table[slot] >= 0 &&
               (hashes[table[slot]] != hashes[point] || !are_identical(points, table[slot], point)))
            slot = (slot + 1) & (size - 1);
        if (table[slot] < 0)
            table[slot] = (int32_t)point;
        firsts[point] = table[slot];
    }
    pc_free(job, table);
    pc_free(job, hashes);
    return firsts;
}

/* A sample of 4 sqrt(n) points holds 16 / n of the identical pairs. */
bool pc_copies_abound(pc_job *job, const pc_points *points, int64_t tolerated)
{
    const int64_t count = points->rows.count;
    const pc_points sample = pc_points_sample(job, points, 4 * (int64_t)sqrt((double)count), count);
    int32_t *firsts = pc_first_copies(job, &sample);
    int32_t *copies = pc_alloc_zero(job, sample.rows.count, sizeof *copies);
    int64_t pairs = 0;
    for (int64_t i = 0; i < sample.rows.count; i++)
        pairs += copies[firsts[i]]++;
    pc_free(job, copies);
    pc_free(job, firsts);
    pc_free(job, sample.rows.places);
    return pairs > 16 * tolerated;
}
