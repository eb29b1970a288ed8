/* The kernels of assign.h. This is the second part of filter_template.c, whose panels and folds it
 * shares. */

/* Shorts.
 *
 * A point is scaled to the length L before it is rounded, so no dot product overflows, and the
 * rounding moves it by less than e = 0.51 sqrt(dims), the floats' own errors included. The dot
 * product of two rounded points is exact, and by Cauchy and Schwarz it is within the margin
 * e (2 L + e) of the true one, in units of both steps. The few roundings in |x|^2 + |y|^2 - 2 x.y
 * are at most 2^-20 (|x|^2 + |y|^2), which the slack taken off each square covers. */

enum { SHORT_LENGTH = 32000 };

PC_INLINE int32_t short_margin(int64_t dims)
{
    const float error = 0.51F * sqrtf((float)dims);
    return (int32_t)(error * (2 * SHORT_LENGTH + error)) + 1;
}

static void round_to_shorts(const double *points, int64_t count, const double *origin, double scale,
                            int64_t dims, float *restrict scratch, float *restrict out)
{
    const int64_t words = pc_divide_up(dims, 2);
    for (int64_t i = 0; i < count; i++, out += words + PC_SHORT_TERMS) {
        const float square = narrow(points + i * dims, origin, scale, PC_CLAMP, dims, scratch);
        /* The floor keeps a product of two steps from underflowing. */
        const float step = (sqrtf(square) + 1e-10F) * (1.000001F / SHORT_LENGTH);
        const float steps_per_unit = 1 / step;
        const float rounder = 0x1.8p23F; /* adding it rounds to a whole number */
        out[words - 1] = 0;
        for (int64_t axis = 0; axis < dims; axis++) {
            const int16_t whole = (int16_t)((scratch[axis] * steps_per_unit + rounder) - rounder);
            memcpy((char *)out + 2 * axis, &whole, sizeof whole);
        }
        out[words + PC_SHORT_STEP] = step;
        out[words + PC_SHORT_SQUARE] = square * (1 - 0x1p-18F);
    }
}

PC_INLINE void short_dots(int rows, const float *const *points, const float *panel, int64_t words,
                          ints out[][PANEL_VECTORS])
{
    ints dots[TILE_ROWS][PANEL_VECTORS] = {{{0}}};
    for (int64_t word = 0; word < words; word++, panel += PANEL_WIDTH) {
        UNROLLED
        for (int row = 0; row < rows; row++) {
            const ints pair = splat_word((const int8_t *)(points[row] + word));
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                dots[row][v] =
                    add_short_products(dots[row][v], (ints)load_floats(panel + v * FLOATS), pair);
        }
    }
    UNROLLED
    for (int row = 0; row < rows; row++) {
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++)
            out[row][v] = dots[row][v];
    }
}

/* Kept out of line, since compilers spill the sums if they see what becomes of them. */
__attribute__((noinline)) static void tile_of_dots(const float *const *points, const float *panel,
                                                   int64_t words, ints out[][PANEL_VECTORS])
{
    short_dots(TILE_ROWS, points, panel, words, out);
}

PC_INLINE floats short_bound(ints dots, const float *point_terms, const float *center_terms)
{
    const floats steps = load_floats(center_terms + PC_SHORT_STEP * PANEL_WIDTH);
    const floats squares = load_floats(center_terms + PC_SHORT_SQUARE * PANEL_WIDTH);
    return fused_floats(__builtin_convertvector(dots, floats) * steps,
                        splat_floats(-2 * point_terms[PC_SHORT_STEP]),
                        squares + point_terms[PC_SHORT_SQUARE]);
}

static void short_bounds(int64_t dims, const float *point, const float *panel, int64_t panel_count,
                         float *out)
{
    const int64_t words = pc_divide_up(dims, 2);
    const int32_t margin = short_margin(dims);
    for (int64_t p = 0; p < panel_count; p++, out += PANEL_WIDTH) {
        ints dots[1][PANEL_VECTORS];
        short_dots(1, &point, panel, words, dots);
        const float *terms = panel + words * PANEL_WIDTH;
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++)
            store_floats(out + v * FLOATS,
                         short_bound(dots[0][v] + margin, point + words, terms + v * FLOATS));
        panel = terms + PC_SHORT_TERMS * PANEL_WIDTH;
    }
}

/* The two least values that each lane has seen. */
struct two_least {
    floats least;
    floats second;
};

PC_INLINE struct two_least with_value(struct two_least two, floats value)
{
    return (struct two_least){least_floats(two.least, value),
                              least_floats(two.second, greatest_floats(two.least, value))};
}

PC_INLINE floats swap_lanes(floats vector, int distance)
{
    floats swapped;
    UNROLLED
    for (int lane = 0; lane < FLOATS; lane++)
        swapped[lane] = vector[lane ^ distance];
    return swapped;
}

PC_INLINE struct two_least over_all_lanes(struct two_least two)
{
    UNROLLED
    for (int half = FLOATS / 2; half > 0; half /= 2) {
        two.second = least_floats(two.second, swap_lanes(two.second, half));
        two = with_value(two, swap_lanes(two.least, half));
    }
    return two;
}

PC_INLINE ints lane_numbers(void)
{
    ints numbers;
    UNROLLED
    for (int lane = 0; lane < FLOATS; lane++)
        numbers[lane] = lane;
    return numbers;
}

PC_INLINE floats root_floats(floats vector)
{
    float values[FLOATS];
    store_floats(values, greatest_floats(vector, splat_floats(0)));
    for (int lane = 0; lane < FLOATS; lane++)
        values[lane] = sqrtf(values[lane]);
    return load_floats(values);
}

PC_INLINE floats infinite_unless(ints condition, floats vector)
{
    return (floats)((condition & (ints)vector) | (~condition & (ints)splat_floats(INFINITY)));
}

/* A key is a squared lower bound whose last bits, those of `mask`, hold the centre's place. */
PC_INLINE void least_keys(const float *const *points, const float *panel, int64_t panel_count,
                          int64_t words, int32_t margin, int32_t mask, float *keys, float *seconds)
{
    struct two_least two[TILE_ROWS];
    UNROLLED
    for (int row = 0; row < TILE_ROWS; row++)
        two[row].least = two[row].second = splat_floats(2 * PC_NO_CENTER);
    ints places = lane_numbers();
    for (int64_t p = 0; p < panel_count; p++, places += PANEL_WIDTH) {
        ints dots[TILE_ROWS][PANEL_VECTORS];
        tile_of_dots(points, panel, words, dots);
        const float *terms = panel + words * PANEL_WIDTH;
        UNROLLED
        for (int row = 0; row < TILE_ROWS; row++) {
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++) {
                const floats bound =
                    short_bound(dots[row][v] + margin, points[row] + words, terms + v * FLOATS);
                two[row] =
                    with_value(two[row], (floats)(((ints)bound & ~mask) | (places + v * FLOATS)));
            }
        }
        panel = terms + PC_SHORT_TERMS * PANEL_WIDTH;
    }
    UNROLLED
    for (int row = 0; row < TILE_ROWS; row++) {
        const struct two_least all = over_all_lanes(two[row]);
        keys[row] = all.least[0];
        seconds[row] = all.second[0];
    }
}

/* Turns the keys in `lowers` and `seconds`, and the points' steps in `uppers`, into distances. The
 * true square is at most twice the margin, and the squares' slack, above the lower bound. */
PC_INLINE void decode_keys(const float *panels, int64_t words, int32_t margin, int32_t mask,
                           int64_t count, const pc_two_nearest *out)
{
    for (int64_t i = 0; i < count; i += FLOATS) {
        const ints keys = (ints)load_floats(out->lowers + i);
        const ints places = keys & mask & (lane_numbers() < (int32_t)(count - i));
        memcpy(out->places + i, &places, sizeof places);
        floats center_steps;
        UNROLLED
        for (int lane = 0; lane < FLOATS; lane++) {
            const int64_t column = places[lane] & (PANEL_WIDTH - 1);
            center_steps[lane] = panels[(places[lane] - column) * (words + PC_SHORT_TERMS) +
                                        (words + PC_SHORT_STEP) * PANEL_WIDTH + column];
        }
        const floats steps = load_floats(out->uppers + i);
        const floats lengths = (steps + center_steps) * (float)SHORT_LENGTH;
        const floats lower = greatest_floats((floats)(keys & ~mask), splat_floats(0));
        const floats upper = lower * (1 + (float)(mask + 8) * 0x1p-23F) +
                             4.0001F * (float)margin * steps * center_steps +
                             0x1p-16F * lengths * lengths;
        const floats second = (floats)((ints)load_floats(out->seconds + i) & ~mask);
        store_floats(out->lowers + i, root_floats(lower));
        store_floats(out->uppers + i, infinite_unless(lengths < PC_UNCLAMPED, root_floats(upper)));
        store_floats(out->seconds + i, root_floats(second));
    }
}

static void nearest_by_shorts(int64_t dims, const float *points, const int32_t *which,
                              int64_t count, const float *panels, int64_t panel_count,
                              const pc_two_nearest *out)
{
    const int64_t words = pc_divide_up(dims, 2);
    const int64_t length = words + PC_SHORT_TERMS;
    const int32_t margin = short_margin(dims);
    const int32_t mask = (int32_t)(UINT64_MAX >> __builtin_clzll(panel_count * PANEL_WIDTH - 1));
    for (int64_t top = 0; top < count; top += TILE_ROWS) {
        const float *rows[TILE_ROWS];
        UNROLLED
        for (int row = 0; row < TILE_ROWS; row++) {
            rows[row] = points + which[pc_min(top + row, count - 1)] * length;
            const float *next = points + which[pc_min(top + row + TILE_ROWS, count - 1)] * length;
            for (int64_t word = 0; word < length; word += 16)
                __builtin_prefetch(next + word);
        }
        least_keys(rows, panels, panel_count, words, margin, mask, out->lowers + top,
                   out->seconds + top);
        UNROLLED
        for (int row = 0; row < TILE_ROWS; row++)
            out->uppers[top + row] = rows[row][words + PC_SHORT_STEP];
    }
    decode_keys(panels, words, margin, mask, count, out);
}

/* Floats. The lanes hold points here, so that few axes or few centres waste none. */

static void round_to_floats(const double *restrict points, int64_t count,
                            const double *restrict origin, double scale, int64_t dims,
                            float *restrict out)
{
    for (int64_t i = 0; i < count * dims; i += dims)
        for (int64_t axis = 0; axis < dims; axis++)
            out[i + axis] = (float)pc_lesser(
                pc_greater((points[i + axis] - origin[axis]) * scale, -PC_CLAMP), PC_CLAMP);
}

struct contest {
    struct two_least folds[PANEL_VECTORS];
    ints places[PANEL_VECTORS];
};

enum { CENTERS_AT_ONCE = 4 };

PC_INLINE void enter_centers(pc_fold fold, bool periodic, int64_t dims, const float *box,
                             const float *panel, const float *centers, int32_t first, int count,
                             struct contest *contest)
{
    floats folded[CENTERS_AT_ONCE][PANEL_VECTORS] = {{{0}}};
    for (int64_t axis = 0; axis < dims; axis++, panel += PANEL_WIDTH) {
        UNROLLED
        for (int c = 0; c < count; c++) {
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                folded[c][v] = fold_in_floats(fold, periodic, folded[c][v],
                                              centers[(first + c) * dims + axis] -
                                                  load_floats(panel + v * FLOATS),
                                              periodic ? box[axis] : 0);
        }
    }
    UNROLLED
    for (int c = 0; c < count; c++) {
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++) {
            const ints nearer = folded[c][v] < contest->folds[v].least;
            contest->places[v] = (nearer & (first + c)) | (~nearer & contest->places[v]);
            contest->folds[v] = with_value(contest->folds[v], folded[c][v]);
        }
    }
}

/* pc_narrow's error and pc_fold_interval, a vector of points at a time. */
PC_INLINE void store_intervals(pc_fold fold, const pc_float_frame *frame, const float *column,
                               struct two_least folds, const pc_two_nearest *out, int64_t place)
{
    const int64_t dims = frame->norm->dims;
    floats square = {0};
    for (int64_t axis = 0; axis < dims; axis++, column += PANEL_WIDTH)
        square = fused_floats(load_floats(column), load_floats(column), square);
    const floats length = root_floats(fold == PC_FOLD_SUM ? square * (float)dims : square);
    const floats error = infinite_unless(
        length < PC_UNCLAMPED, 0x1p-22F * (length + 2 * frame->box_length) + PC_UNDERFLOW);
    if (fold == PC_FOLD_SQUARES)
        folds = (struct two_least){root_floats(folds.least), root_floats(folds.second)};
    const floats upper = (folds.least + error) * (1 + 2 * frame->slack);
    store_floats(out->lowers + place, (folds.least - error) * (1 - frame->slack));
    store_floats(out->uppers + place, infinite_unless(folds.least < PC_UNCLAMPED, upper));
    store_floats(out->seconds + place, (folds.second - error) * (1 - frame->slack));
}

PC_INLINE void any_nearest_by_floats(pc_fold fold, bool periodic, int64_t dims,
                                     const pc_float_frame *frame, const float *points,
                                     const int32_t *which, int64_t count, const float *centers,
                                     int64_t center_count, float *restrict panel,
                                     const pc_two_nearest *out)
{
    for (int64_t top = 0; top < count; top += PANEL_WIDTH) {
        for (int lane = 0; lane < PANEL_WIDTH; lane++) {
            const float *point = points + which[pc_min(top + lane, count - 1)] * dims;
            for (int64_t axis = 0; axis < dims; axis++)
                panel[axis * PANEL_WIDTH + lane] = point[axis];
        }
        struct contest contest = {0};
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++)
            contest.folds[v].least = contest.folds[v].second = splat_floats(PC_NO_CENTER);
        int32_t first = 0;
        for (; first <= center_count - CENTERS_AT_ONCE; first += CENTERS_AT_ONCE)
            enter_centers(fold, periodic, dims, frame->box, panel, centers, first, CENTERS_AT_ONCE,
                          &contest);
        for (; first < center_count; first++)
            enter_centers(fold, periodic, dims, frame->box, panel, centers, first, 1, &contest);
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++) {
            store_floats(out->places + top + v * FLOATS, (floats)contest.places[v]);
            store_intervals(fold, frame, panel + v * FLOATS, contest.folds[v], out,
                            top + v * FLOATS);
        }
    }
}

static void nearest_by_floats(const pc_float_frame *frame, const float *points,
                              const int32_t *which, int64_t count, const float *centers,
                              int64_t center_count, float *scratch, const pc_two_nearest *out)
{
    /* The loops over the axes vanish for the two commonest kinds of point. */
    const pc_norm *norm = frame->norm;
    const bool plain = norm->fold == PC_FOLD_SQUARES && norm->box == NULL;
    if (plain && norm->dims == 2)
        any_nearest_by_floats(PC_FOLD_SQUARES, false, 2, frame, points, which, count, centers,
                              center_count, scratch, out);
    else if (plain && norm->dims == 3)
        any_nearest_by_floats(PC_FOLD_SQUARES, false, 3, frame, points, which, count, centers,
                              center_count, scratch, out);
    else
        SPECIALISED(norm, any_nearest_by_floats, norm->dims, frame, points, which, count, centers,
                    center_count, scratch, out);
}

/* Bounds that last. The factors round outward; a negative lower bound says nothing anyway. */

static void loosen(const int32_t *restrict labels, const float *restrict drifts,
                   const float *restrict group_drifts, int64_t groups, int64_t count,
                   float *restrict uppers, float *restrict lowers, int64_t stride)
{
    for (int64_t i = 0; i < count; i++)
        uppers[i] = (uppers[i] + drifts[labels[i]]) * (1 + 0x1p-22F);
    for (int64_t group = 0; group < groups; group++, lowers += stride)
        for (int64_t i = 0; i < count; i++)
            lowers[i] = (lowers[i] - group_drifts[group]) * (1 - 0x1p-22F);
}

static int64_t doubtful(const float *uppers, const float *lowers, int64_t groups, int64_t stride,
                        int64_t count, int32_t *places)
{
    int64_t found = 0;
    for (int64_t first = 0; first < count; first += 64) {
        const int64_t length = pc_min(count - first, 64);
        uint64_t bits = 0;
        for (int64_t i = first; i < first + length; i += FLOATS) {
            floats lowest = load_floats(lowers + i);
            for (int64_t group = 1; group < groups; group++)
                lowest = least_floats(lowest, load_floats(lowers + group * stride + i));
            bits |= (uint64_t)at_most_floats(lowest, load_floats(uppers + i)) << (i - first);
        }
        for (bits &= UINT64_MAX >> (64 - length); bits != 0; bits &= bits - 1)
            places[found++] = (int32_t)first + __builtin_ctzll(bits);
    }
    return found;
}

static const pc_assign_kernels assign_kernels = {
    round_to_floats, round_to_shorts, nearest_by_floats, nearest_by_shorts,
    short_bounds,    loosen,          doubtful};
