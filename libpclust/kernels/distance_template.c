/* The canonical distance, in the shapes in which it is needed. */
#include "kernels/fold.h"

/* Up to a vector of a row's values, followed by zeros. */
PC_INLINE doubles load_values(bool of_floats, const void *row, int64_t axis, int64_t dims,
                              bool whole)
{
    if (!of_floats)
        return whole ? load((const double *)row + axis) : load_last(row, axis, dims);
    float values[DOUBLES] = {0};
    doubles widened;
    UNROLLED
    for (int lane = 0; lane < DOUBLES; lane++) {
        if (whole || axis + lane < dims)
            memcpy(&values[lane], (const char *)row + (axis + lane) * 4, 4);
        widened[lane] = values[lane];
    }
    return widened;
}

PC_INLINE double wide_pair(pc_fold fold, bool periodic, const pc_norm *norm, const double *a,
                           const void *b, bool of_floats)
{
    const int64_t dims = norm->dims;
    const double *box = periodic ? norm->box : a;
    doubles parts[PARTS] = {{0}};
    int64_t axis = 0;
    while (axis + PC_CANONICAL_LANES <= dims) {
        UNROLLED
        for (int part = 0; part < PARTS; part++, axis += DOUBLES)
            parts[part] = fold_in(fold, periodic, parts[part],
                                  load(a + axis) - load_values(of_floats, b, axis, dims, true),
                                  load(box + axis));
    }
    UNROLLED
    for (int part = 0; part < PARTS; part++, axis += DOUBLES) {
        if (axis + DOUBLES <= dims)
            parts[part] = fold_in(fold, periodic, parts[part],
                                  load(a + axis) - load_values(of_floats, b, axis, dims, true),
                                  load(box + axis));
        else if (axis < dims)
            parts[part] =
                fold_in(fold, periodic, parts[part],
                        load_last(a, axis, dims) - load_values(of_floats, b, axis, dims, false),
                        load_last(box, axis, dims));
    }
    return fold_halves(fold, parts);
}

static double pair_with_floats(const pc_norm *norm, const double *a, const void *b)
{
    return SPECIALISED(norm, wide_pair, norm, a, b, true);
}

PC_INLINE double any_pair(pc_fold fold, bool periodic, const pc_norm *norm, const double *a,
                          const double *b)
{
    if (norm->dims > PC_CANONICAL_LANES)
        return wide_pair(fold, periodic, norm, a, b, false);
    doubles folded = {0};
    for (int64_t axis = 0; axis < norm->dims; axis++)
        folded = fold_in(fold, periodic, folded, splat(a[axis]) - splat(b[axis]),
                         period_of(periodic, norm, axis));
    return folded[0];
}

static double pair(const pc_norm *norm, const double *a, const double *b)
{
    return SPECIALISED(norm, any_pair, norm, a, b);
}

/* Short rows are taken a vector of pairs at a time. */
PC_INLINE void any_chosen(pc_fold fold, bool periodic, const pc_norm *norm, int64_t dims,
                          const double *restrict point, const double *rows, const int32_t *which,
                          int64_t count, double *restrict distances)
{
    int64_t done = 0;
    for (; dims <= PC_CANONICAL_LANES && done + DOUBLES <= count; done += DOUBLES) {
        doubles folded = {0};
        for (int64_t axis = 0; axis < dims; axis++) {
            doubles others;
            UNROLLED
            for (int lane = 0; lane < DOUBLES; lane++)
                others[lane] = rows[which[done + lane] * dims + axis];
            folded = fold_in(fold, periodic, folded, splat(point[axis]) - others,
                             period_of(periodic, norm, axis));
        }
        store(distances + done, folded);
    }
    for (; done < count; done++)
        distances[done] = any_pair(fold, periodic, norm, point, rows + which[done] * dims);
}

static void chosen(const pc_norm *norm, const double *point, const double *rows,
                   const int32_t *which, int64_t count, double *distances)
{
    if (norm->dims == 2)
        SPECIALISED(norm, any_chosen, norm, 2, point, rows, which, count, distances);
    else if (norm->dims == 3)
        SPECIALISED(norm, any_chosen, norm, 3, point, rows, which, count, distances);
    else
        SPECIALISED(norm, any_chosen, norm, norm->dims, point, rows, which, count, distances);
}

enum { LEAF_VECTORS = PC_LEAF / DOUBLES };

/* Nothing is stored unless the least key shows that something is sought, which is rare. */
PC_INLINE bool seeks_any(const pc_query *query, const doubles folded[LEAF_VECTORS],
                         const double *biases, pc_leaf_hits *hits)
{
    doubles keys[LEAF_VECTORS];
    doubles lowest[2] = {splat(INFINITY), splat(INFINITY)};
    UNROLLED
    for (int v = 0; v < LEAF_VECTORS; v++) {
        keys[v] = biases ? folded[v] + query->bias_factor * load(biases + v * DOUBLES) : folded[v];
        lowest[v % 2] = v < 2 ? keys[v] : least(lowest[v % 2], keys[v]);
    }
    const doubles threshold = splat(query->threshold);
    if (at_most(least(lowest[0], lowest[1]), threshold) == 0)
        return false;
    uint32_t sought = 0;
    UNROLLED
    for (int v = 0; v < LEAF_VECTORS; v++) {
        store(hits->distances + v * DOUBLES, folded[v]);
        sought |= at_most(keys[v], threshold) << v * DOUBLES;
    }
    hits->sought = sought;
    return true;
}

PC_INLINE int any_leaf(pc_fold fold, bool periodic, const pc_norm *norm, const pc_query *queries,
                       const uint8_t *live, int count, const double *leaf, const double *biases,
                       pc_leaf_hits *hits)
{
    const int64_t dims = norm->dims;
    for (int i = 0; i < count; i++) {
        const pc_query *query = &queries[live[i]];
        doubles folded[LEAF_VECTORS] = {{0}};
        for (int64_t axis = 0; axis < dims; axis++) {
            const doubles coordinate = splat(query->point[axis]);
            UNROLLED
            for (int v = 0; v < LEAF_VECTORS; v++)
                folded[v] = fold_in(fold, periodic, folded[v],
                                    coordinate - load(leaf + axis * PC_LEAF + v * DOUBLES),
                                    period_of(periodic, norm, axis));
        }
        if (biases ? seeks_any(query, folded, biases, hits) : seeks_any(query, folded, NULL, hits))
            return i;
    }
    return count;
}

static int test_leaf(const pc_norm *norm, const pc_query *queries, const uint8_t *live, int count,
                     const double *leaf, const double *biases, pc_leaf_hits *hits)
{
    return SPECIALISED(norm, any_leaf, norm, queries, live, count, leaf, biases, hits);
}

enum { CHILD_VECTORS = PC_FANOUT / DOUBLES };

/* Rounding is monotonic, so for x in [low, high] the rounded |q - x| lies between the rounded
 * `near` and `far`, the rounded period - |q - x| is at least the rounded period - far, and a fold
 * of smaller gaps in the same order is no larger. The bound thus needs no margin. */
PC_INLINE void box_bounds(pc_fold fold, bool periodic, const pc_norm *norm, const double *point,
                          const double *node, doubles folded[CHILD_VECTORS])
{
    for (int64_t axis = 0; axis < norm->dims; axis++, node += 2 * PC_FANOUT) {
        const doubles coordinate = splat(point[axis]);
        UNROLLED
        for (int v = 0; v < CHILD_VECTORS; v++) {
            const doubles below = load(node + v * DOUBLES) - coordinate;
            const doubles above = coordinate - load(node + PC_FANOUT + v * DOUBLES);
            doubles near = greatest(below, above);
            if (periodic) {
                const doubles far = -least(below, above);
                near = least(near, period_of(periodic, norm, axis) - far);
            }
            folded[v] = fold_in(fold, false, folded[v], greatest(near, splat(0)), splat(0));
        }
    }
}

PC_INLINE void any_node(pc_fold fold, bool periodic, const pc_norm *norm, const pc_query *queries,
                        const uint8_t *live, int count, const double *node, const double *biases,
                        pc_node_bounds *bounds)
{
    const pc_norm shape = *norm; /* a copy, which the stores below cannot alias */
    doubles lowest[CHILD_VECTORS];
    UNROLLED
    for (int v = 0; v < CHILD_VECTORS; v++)
        lowest[v] = splat(INFINITY);
    for (int i = 0; i < count; i++) {
        const pc_query *query = &queries[live[i]];
        doubles folded[CHILD_VECTORS] = {{0}};
        box_bounds(fold, periodic, &shape, query->point, node, folded);
        uint32_t sought = 0;
        UNROLLED
        for (int v = 0; v < CHILD_VECTORS; v++) {
            if (biases != NULL)
                folded[v] += query->bias_factor * load(biases + v * DOUBLES);
            store(bounds->lower[i] + v * DOUBLES, folded[v]);
            sought |= at_most(folded[v], splat(query->threshold)) << v * DOUBLES;
            lowest[v] = least(lowest[v], folded[v]);
        }
        bounds->sought[i] = (uint8_t)sought;
    }
    UNROLLED
    for (int v = 0; v < CHILD_VECTORS; v++)
        store(bounds->least + v * DOUBLES, lowest[v]);
}

static void bound_node(const pc_norm *norm, const pc_query *queries, const uint8_t *live, int count,
                       const double *node, const double *biases, pc_node_bounds *bounds)
{
    SPECIALISED(norm, any_node, norm, queries, live, count, node, biases, bounds);
}

const pc_distance_kernels AT_THIS_LEVEL(pc_distance_kernels) = {pair, pair_with_floats, chosen,
                                                                test_leaf, bound_node};
