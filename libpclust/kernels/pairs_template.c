/* Work on many pairs at once. */
#include "kernels/fold.h"

PC_INLINE doubles root(doubles squares)
{
    UNROLLED
    for (int lane = 0; lane < DOUBLES; lane++)
        squares[lane] = sqrt(squares[lane]);
    return squares;
}

/* A patch of a tile stays in the registers: twelve folds, and four more for their operands. */
enum { PATCH_ROWS = 6, PATCH_VECTORS = 2, PATCH = PATCH_ROWS * PATCH_VECTORS };

struct patch {
    const double *rows[PATCH_ROWS];
    const double *columns[PATCH_VECTORS];
};

PC_INLINE const double *point_in_block(const double *block, int64_t dims, int64_t point)
{
    return block + point / PC_PANEL * PC_PANEL * dims + point % PC_PANEL;
}

PC_INLINE void fold_lane(pc_fold fold, bool periodic, const pc_norm *norm,
                         const struct patch *patch, int64_t first, int64_t end, doubles out[PATCH])
{
    doubles folded[PATCH];
    UNROLLED
    for (int i = 0; i < PATCH; i++)
        folded[i] = splat(0);
    for (int64_t axis = first; axis < end; axis++) {
        const doubles left = load(patch->columns[0] + axis * PC_PANEL);
        const doubles right = load(patch->columns[1] + axis * PC_PANEL);
        const doubles period = period_of(periodic, norm, axis);
        UNROLLED
        for (int i = 0; i < PATCH; i += PATCH_VECTORS) {
            const doubles own = splat(patch->rows[i / PATCH_VECTORS][axis * PC_PANEL]);
            folded[i] = fold_in(fold, periodic, folded[i], own - left, period);
            folded[i + 1] = fold_in(fold, periodic, folded[i + 1], own - right, period);
        }
    }
    UNROLLED
    for (int i = 0; i < PATCH; i++)
        out[i] = folded[i];
}

PC_INLINE doubles fold_lanes(pc_fold fold, doubles lanes[PC_CANONICAL_LANES][PATCH], int place)
{
    doubles folded[PC_CANONICAL_LANES];
    UNROLLED
    for (int lane = 0; lane < PC_CANONICAL_LANES; lane++)
        folded[lane] = lanes[lane][place];
    UNROLLED
    for (int half = PC_CANONICAL_LANES / 2; half > 0; half /= 2) {
        UNROLLED
        for (int lane = 0; lane < half; lane++)
            folded[lane] = combine(fold, folded[lane], folded[lane + half]);
    }
    return folded[0];
}

PC_INLINE void fill_patch(pc_fold fold, bool periodic, const pc_norm *norm, bool roots,
                          const struct patch *patch, double *corner)
{
    const int64_t lane_count = pc_canonical_lanes(norm->dims);
    doubles lanes[PC_CANONICAL_LANES][PATCH];
    int64_t first = 0;
    int64_t lane = 0;
    do {
        const int64_t length =
            lane_count == 1 ? norm->dims : pc_divide_up(norm->dims - lane, PC_CANONICAL_LANES);
        fold_lane(fold, periodic, norm, patch, first, first + length, lanes[lane]);
        first += length;
    } while (++lane < lane_count);
    for (int i = 0; i < PATCH; i++) {
        const doubles folded = lane_count == 1 ? lanes[0][i] : fold_lanes(fold, lanes, i);
        store(corner + i / PATCH_VECTORS * PC_TILE + i % PATCH_VECTORS * DOUBLES,
              roots ? root(folded) : folded);
    }
}

PC_INLINE void any_tile(pc_fold fold, bool periodic, const pc_norm *norm, bool roots,
                        const double *rows, const double *columns, double *tile)
{
    /* Half a block of long rows stays in the second-level cache. */
    for (int64_t half = 0; half < PC_TILE; half += PC_TILE / 2) {
        for (int64_t left = 0; left < PC_TILE; left += PATCH_VECTORS * DOUBLES) {
            struct patch patch;
            for (int v = 0; v < PATCH_VECTORS; v++)
                patch.columns[v] = point_in_block(columns, norm->dims, left + v * DOUBLES);
            const int64_t bottom = rows == columns ? left + PATCH_VECTORS * DOUBLES : PC_TILE;
            for (int64_t top = half; top < pc_min(half + PC_TILE / 2, bottom); top += PATCH_ROWS) {
                for (int row = 0; row < PATCH_ROWS; row++)
                    patch.rows[row] = point_in_block(rows, norm->dims, top + row);
                fill_patch(fold, periodic, norm, roots, &patch, tile + top * PC_TILE + left);
            }
        }
    }
}

static void fill_tile(const pc_norm *norm, bool roots, const double *rows, const double *columns,
                      double *tile)
{
    SPECIALISED(norm, any_tile, norm, roots, rows, columns, tile);
}

enum { MOST_VECTORS = 4 };

PC_INLINE void summarize_some(pc_fold fold, bool periodic, pc_summary summary, int vectors,
                              const pc_norm *norm, const pc_group *group, const double *points,
                              int64_t stride, double *out)
{
    doubles totals[MOST_VECTORS] = {{0}};
    for (int64_t member = 0; member < group->count; member++) {
        doubles folded[MOST_VECTORS] = {{0}};
        for (int64_t axis = 0; axis < norm->dims; axis++) {
            const doubles own = splat(group->coordinates[axis * group->stride + member]);
            UNROLLED
            for (int v = 0; v < vectors; v++)
                folded[v] = fold_in(fold, periodic, folded[v],
                                    own - load(points + axis * stride + v * DOUBLES),
                                    period_of(periodic, norm, axis));
        }
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            const doubles term = summary == PC_SUMMARY_SUM_OF_ROOTS ? root(folded[v]) : folded[v];
            totals[v] = summary == PC_SUMMARY_MAX ? greatest(totals[v], term)
                                                  : totals[v] + group->weights[member] * term;
        }
    }
    UNROLLED
    for (int v = 0; v < vectors; v++)
        store(out + v * DOUBLES, totals[v]);
}

PC_INLINE void any_summary(pc_fold fold, bool periodic, pc_summary summary, const pc_norm *norm,
                           const pc_group *group, const pc_group *points, double *out)
{
    int64_t done = 0;
    for (; done + (MOST_VECTORS - 1) * DOUBLES < points->count; done += MOST_VECTORS * DOUBLES)
        summarize_some(fold, periodic, summary, MOST_VECTORS, norm, group,
                       points->coordinates + done, points->stride, out + done);
    for (; done < points->count; done += DOUBLES)
        summarize_some(fold, periodic, summary, 1, norm, group, points->coordinates + done,
                       points->stride, out + done);
}

static void summarize(const pc_norm *norm, pc_summary summary, const pc_group *group,
                      const pc_group *points, double *out)
{
    if (summary == PC_SUMMARY_MAX)
        SPECIALISED(norm, any_summary, PC_SUMMARY_MAX, norm, group, points, out);
    else if (summary == PC_SUMMARY_SUM)
        SPECIALISED(norm, any_summary, PC_SUMMARY_SUM, norm, group, points, out);
    else if (norm->box != NULL)
        any_summary(PC_FOLD_SQUARES, true, PC_SUMMARY_SUM_OF_ROOTS, norm, group, points, out);
    else
        any_summary(PC_FOLD_SQUARES, false, PC_SUMMARY_SUM_OF_ROOTS, norm, group, points, out);
}

PC_INLINE double updated(pc_update_rule rule, const pc_update *update, double weight, double x,
                         double y)
{
    if (rule == PC_UPDATE_MAX)
        return pc_greater(x, y);
    if (rule == PC_UPDATE_LINEAR)
        return update->a * x + update->b * y - update->c;
    return ((update->a + weight) * x + (update->b + weight) * y - weight * update->c) /
           (update->a + update->b + weight);
}

static void merge_columns(pc_update_rule rule, const pc_update *updates, int64_t count,
                          double weight, double *row)
{
    for (const pc_update *update = updates; update < updates + count; update++) {
        row[update->kept] = updated(rule, update, weight, row[update->kept], row[update->gone]);
        row[update->gone] = INFINITY;
    }
}

static void merge_rows(pc_update_rule rule, const pc_update *update, const double *weights,
                       int64_t count, double *restrict kept, const double *restrict gone)
{
    for (int64_t i = 0; rule == PC_UPDATE_MAX && i < count; i++)
        kept[i] = updated(PC_UPDATE_MAX, update, 0, kept[i], gone[i]);
    for (int64_t i = 0; rule == PC_UPDATE_LINEAR && i < count; i++)
        kept[i] = updated(PC_UPDATE_LINEAR, update, 0, kept[i], gone[i]);
    for (int64_t i = 0; rule == PC_UPDATE_WARD && i < count; i++)
        kept[i] = updated(PC_UPDATE_WARD, update, weights[i], kept[i], gone[i]);
}

/* Only the best run is remembered, which keeps places out of the loop. */
static int64_t first_least(const double *values, int64_t count)
{
    double best = INFINITY;
    int64_t place = 0;
    for (int64_t first = 0; first < count; first += PC_ROW_MULTIPLE) {
        doubles lowest = load(values + first);
        UNROLLED
        for (int v = 1; v < PC_ROW_MULTIPLE / DOUBLES; v++)
            lowest = least(lowest, load(values + first + v * DOUBLES));
        if (at_most(splat(best), lowest) == (1U << DOUBLES) - 1)
            continue;
        for (int lane = 0; lane < DOUBLES; lane++)
            best = pc_lesser(best, lowest[lane]);
        place = first;
    }
    while (values[place] > best)
        place++;
    return place;
}

const pc_pairs_kernels AT_THIS_LEVEL(pc_pairs_kernels) = {fill_tile, summarize, merge_columns,
                                                          merge_rows, first_least};
