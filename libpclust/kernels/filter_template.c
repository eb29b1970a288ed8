/* Low-precision bounds. They only rule pairs out, so their bits may differ between levels. */
#include "kernels/vector.h"

enum { PANEL_VECTORS = 2, PANEL_WIDTH = PANEL_VECTORS * FLOATS };

_Static_assert((int)TILE_ROWS <= PC_MOST_TILE_ROWS && (int)PANEL_WIDTH <= PC_MOST_PANEL_WIDTH,
               "callers size their buffers by these");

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

static void round_point(const float *point, int64_t dims, int8_t *bytes, pc_rounding *rounding)
{
    floats largest = splat_floats(1e-20F);
    for (int64_t axis = 0; axis < dims; axis += FLOATS)
        largest = greatest_floats(largest, magnitude_floats(load_floats(point + axis)));
    float step = 0;
    UNROLLED
    for (int lane = 0; lane < FLOATS; lane++)
        step = largest[lane] > step ? largest[lane] : step;
    step *= 1.0F / BYTE_LIMIT;

    const float steps_per_unit = 1 / step;
    const float rounder = 0x1.8p23F; /* adding it rounds to a whole number */
    floats squared_error = {0};
    ints sum = {0};
    for (int64_t axis = 0; axis < dims; axis += FLOATS) {
        const floats values = load_floats(point + axis);
        const floats steps = (values * steps_per_unit + rounder) - rounder;
        const floats error = values - steps * step;
        const ints whole = __builtin_convertvector(steps, ints);
        squared_error = fused_floats(error, error, squared_error);
        sum += whole;
        if (axis + FLOATS <= dims) {
            pack_bytes(bytes + axis, whole);
        } else {
            int8_t last[FLOATS];
            pack_bytes(last, whole);
            for (int64_t byte = 0; axis + byte < dims; byte += 4)
                memcpy(bytes + axis + byte, last + byte, 4);
        }
    }
    pc_rounding totals = {.step = step};
    UNROLLED
    for (int lane = 0; lane < FLOATS; lane++) {
        totals.error += squared_error[lane];
        totals.sum += sum[lane];
    }
    *rounding = totals;
}

PC_INLINE ints splat_word(const int8_t *bytes)
{
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word + (ints){0};
}

/* |x|^2 + |y|^2 - 2 x.y, with the dot product at the most that the roundings allow. */
PC_INLINE floats byte_bound(ints dots, const pc_rounding *query, const float *terms)
{
    const floats steps = __builtin_convertvector(dots, floats) * load_floats(terms);
    floats most = steps * query->step;
    most = fused_floats(load_floats(terms + PANEL_WIDTH), splat_floats(query->length), most);
    most = fused_floats(load_floats(terms + 2 * PANEL_WIDTH), splat_floats(query->error), most);
    return fused_floats(most, splat_floats(-2),
                        load_floats(terms + 3 * PANEL_WIDTH) + query->square);
}

/* Kept out of line, since compilers spill the sums if they see what becomes of them. */
__attribute__((noinline)) static void byte_dots(const int8_t *const *queries, const float *panel,
                                                int64_t words, ints out[TILE_ROWS][PANEL_VECTORS])
{
    ints dots[TILE_ROWS][PANEL_VECTORS] = {{{0}}};
    for (int64_t word = 0; word < words; word++, panel += PANEL_WIDTH) {
        UNROLLED
        for (int row = 0; row < TILE_ROWS; row++) {
            const ints query = splat_word(queries[row] + 4 * word);
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                dots[row][v] =
                    add_products(dots[row][v], (ints)load_floats(panel + v * FLOATS), query);
        }
    }
    UNROLLED
    for (int row = 0; row < TILE_ROWS; row++) {
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++)
            out[row][v] = dots[row][v];
    }
}

static void byte_bounds(const int8_t *const *queries, const pc_rounding *const *roundings,
                        const void *panels, int64_t panel_count, int64_t words, float *out,
                        int64_t stride)
{
    pc_rounding rounded[TILE_ROWS];
    for (int row = 0; row < TILE_ROWS; row++)
        rounded[row] = *roundings[row];
    const float *panel = panels;
    for (int64_t p = 0; p < panel_count; p++, out += PANEL_WIDTH) {
        ints dots[TILE_ROWS][PANEL_VECTORS];
        byte_dots(queries, panel, words, dots);
        const float *terms = panel + words * PANEL_WIDTH;
        UNROLLED
        for (int row = 0; row < TILE_ROWS; row++) {
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                store_floats(out + row * stride + v * FLOATS,
                             byte_bound(dots[row][v] - BYTE_OFFSET * rounded[row].sum,
                                        &rounded[row], terms + v * FLOATS));
        }
        panel = terms + PC_PANEL_TERMS * PANEL_WIDTH;
    }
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

const pc_filter_kernels AT_THIS_LEVEL(pc_filter_kernels) = {
    TILE_ROWS, PANEL_WIDTH, BYTE_OFFSET, narrow, round_point, byte_bounds, float_folds, collect};
