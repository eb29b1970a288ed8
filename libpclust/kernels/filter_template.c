/* Low-precision bounds. They only rule pairs out, so their bits may differ between levels. */
#include "kernels/vector.h"

static float narrow(const double *point, const double *origin, double scale, float limit,
                    int64_t dims, float *out)
{
    doubles squares[2] = {{0}};
    int64_t axis = 0;
    while (axis + 2 * DOUBLES <= dims) {
        UNROLLED
        for (int v = 0; v < 2; v++, axis += DOUBLES) {
            doubles moved = (load(point + axis) - load(origin + axis)) * scale;
            moved = least(greatest(moved, splat(-limit)), splat(limit));
            squares[v] += moved * moved;
            const half_floats narrowed = __builtin_convertvector(moved, half_floats);
            memcpy(out + axis, &narrowed, sizeof narrowed);
        }
    }
    double square = 0;
    for (; axis < dims; axis++) {
        const double moved =
            pc_lesser(pc_greater((point[axis] - origin[axis]) * scale, -limit), limit);
        square += moved * moved;
        out[axis] = (float)moved;
    }
    squares[0] += squares[1];
    UNROLLED
    for (int lane = 0; lane < DOUBLES; lane++)
        square += squares[0][lane];
    return (float)square;
}

PC_INLINE floats fold_in_floats(pc_fold fold, bool periodic, floats folded, floats difference,
                                float period)
{
    if (periodic || fold != PC_FOLD_SQUARES)
        difference = magnitude_floats(difference);
    if (periodic)
        difference = least_floats(difference, period - difference);
    if (fold == PC_FOLD_SQUARES)
        return fused_floats(difference, difference, folded);
    return fold == PC_FOLD_SUM ? folded + difference : greatest_floats(folded, difference);
}

PC_INLINE void any_float_folds(pc_fold fold, bool periodic, int64_t dims, const float *box,
                               const float *const *queries, const float *panel, int64_t panel_count,
                               float *out, int64_t stride)
{
    const float *rows[TILE_ROWS];
    memcpy(rows, queries, sizeof rows);
    for (int64_t p = 0; p < panel_count; p++, out += PANEL_WIDTH) {
        floats folded[TILE_ROWS][PANEL_VECTORS] = {{{0}}};
        for (int64_t axis = 0; axis < dims; axis++, panel += PANEL_WIDTH) {
            UNROLLED
            for (int row = 0; row < TILE_ROWS; row++) {
                UNROLLED
                for (int v = 0; v < PANEL_VECTORS; v++)
                    folded[row][v] =
                        fold_in_floats(fold, periodic, folded[row][v],
                                       load_floats(panel + v * FLOATS) - rows[row][axis],
                                       periodic ? box[axis] : 0);
            }
        }
        UNROLLED
        for (int row = 0; row < TILE_ROWS; row++) {
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                store_floats(out + row * stride + v * FLOATS, folded[row][v]);
        }
    }
}

static void float_folds(const pc_norm *norm, const float *box, const float *const *queries,
                        const float *panels, int64_t panel_count, float *out, int64_t stride)
{
    SPECIALISED(norm, any_float_folds, norm->dims, box, queries, panels, panel_count, out, stride);
}

static int64_t collect(const float *values, int64_t count, float limit, int32_t *places)
{
    int64_t found = 0;
    for (int64_t first = 0; first < count; first += 64) {
        const int64_t length = pc_min(count - first, 64);
        uint64_t bits = 0;
        UNROLLED
        for (int lane = 0; lane < 64; lane += FLOATS)
            if (lane < length)
                bits |= (uint64_t)at_most_floats(load_floats(values + first + lane),
                                                 splat_floats(limit))
                        << lane;
        for (bits &= UINT64_MAX >> (64 - length); bits != 0; bits &= bits - 1)
            places[found++] = (int32_t)first + __builtin_ctzll(bits);
    }
    return found;
}

#include "kernels/assign_template.h"

const pc_filter_kernels AT_THIS_LEVEL(pc_filter_kernels) = {
    TILE_ROWS, PANEL_WIDTH, narrow, float_folds, collect, &assign_kernels};
