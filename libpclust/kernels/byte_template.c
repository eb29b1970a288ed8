/* The byte filter. It only rules pairs out, so its bits may differ between levels. */
#include "kernels/vector.h"

typedef int8_t byte_vector __attribute__((vector_size(PC_VECTOR_BYTES)));

/* A partial sum takes two bytes of each word in a stretch. Rounding lengthens those by at most 2,
 * and by Cauchy and Schwarz the sum is at most the product of the two points' lengths there. */
static float longest_part(const float *point, int64_t dims)
{
    floats longest = {0};
    for (int64_t first = 0; first < dims; first += 4 * STRETCH_WORDS) {
        floats squares = {0};
        for (int64_t axis = first; axis < pc_min(first + 4 * STRETCH_WORDS, dims); axis += FLOATS)
            squares = fused_floats(load_floats(point + axis), load_floats(point + axis), squares);
        floats parts = {0};
        UNROLLED
        for (int lane = 0; lane < FLOATS; lane++)
            parts[lane / 2 % 2] += squares[lane];
        longest = greatest_floats(longest, parts);
    }
    return sqrtf(longest[0] > longest[1] ? longest[0] : longest[1]);
}

static float choose_step(const float *point, int64_t dims)
{
    floats largest = splat_floats(1e-15F);
    for (int64_t axis = 0; axis < dims; axis += FLOATS)
        largest = greatest_floats(largest, magnitude_floats(load_floats(point + axis)));
    float step = 0;
    UNROLLED
    for (int lane = 0; lane < FLOATS; lane++)
        step = largest[lane] > step ? largest[lane] : step;
    step *= 1.0F / BYTE_LIMIT;
    if (PART_LIMIT == 0)
        return step;
    return (float)pc_greater(step, longest_part(point, dims) / (PART_LIMIT - 2.01F));
}

static float round_to_bytes(const float *point, int64_t dims, int8_t *bytes, float *squared_error)
{
    const float step = choose_step(point, dims);
    const float steps_per_unit = 1 / step;
    const float rounder = 0x1.8p23F; /* adding it rounds to a whole number */
    floats squares = {0};
    for (int64_t axis = 0; axis < dims; axis += FLOATS) {
        const floats values = load_floats(point + axis);
        const floats steps = (values * steps_per_unit + rounder) - rounder;
        const floats error = values - steps * step;
        const ints whole = __builtin_convertvector(steps, ints);
        squares = fused_floats(error, error, squares);
        if (axis + FLOATS <= dims) {
            pack_bytes(bytes + axis, whole);
        } else {
            int8_t last[FLOATS];
            pack_bytes(last, whole);
            for (int64_t byte = 0; axis + byte < dims; byte += 4)
                memcpy(bytes + axis + byte, last + byte, 4);
        }
    }
    float total = 0;
    UNROLLED
    for (int lane = 0; lane < FLOATS; lane++)
        total += squares[lane];
    *squared_error = total;
    return step;
}

static void add_offset(int8_t *bytes, int64_t words)
{
    for (int64_t i = 0; i < 4 * words; i++)
        bytes[i] = (int8_t)(uint8_t)(bytes[i] + BYTE_OFFSET);
}

PC_INLINE ints load_words(const float *row, int vector)
{
    return (ints)load_floats(row + vector * FLOATS);
}

/* Each stretch's sums start at minus what the query's offset will add to them. */
static void start_sums(void *panel, int64_t words)
{
    const ints offsets = (int32_t)(0x01010101U * BYTE_OFFSET) + (ints){0};
    float *rows = panel;
    float *starts = rows + words * PANEL_WIDTH;
    for (int64_t first = 0; first < words; first += STRETCH_WORDS, starts += PANEL_WIDTH) {
        for (int v = 0; v < PANEL_VECTORS; v++) {
            partial_sums sums = {0};
            for (int64_t word = first; word < pc_min(first + STRETCH_WORDS, words); word++)
                sums = add_products(sums, offsets,
                                    (ints)(-(byte_vector)load_words(rows + word * PANEL_WIDTH, v)));
            store_floats(starts + v * FLOATS, (floats)sums);
        }
    }
}

typedef ints tile[TILE_ROWS][PANEL_VECTORS];

PC_INLINE void sum_stretch(int rows, const int8_t *const *queries, const float *panel,
                           const float *starts, int64_t first, int64_t count, tile whole)
{
    partial_sums sums[TILE_ROWS][PANEL_VECTORS];
    UNROLLED
    for (int i = 0; i < rows * PANEL_VECTORS; i++)
        sums[i / PANEL_VECTORS][i % PANEL_VECTORS] =
            (partial_sums)load_words(starts, i % PANEL_VECTORS);
#pragma GCC unroll 1
    for (int64_t word = first; word < first + count; word++) {
        UNROLLED
        for (int row = 0; row < rows; row++) {
            const ints query = splat_word(queries[row] + 4 * word);
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                sums[row][v] =
                    add_products(sums[row][v], query, load_words(panel + word * PANEL_WIDTH, v));
        }
    }
    UNROLLED
    for (int i = 0; i < rows * PANEL_VECTORS; i++)
        whole[i / PANEL_VECTORS][i % PANEL_VECTORS] =
            whole_sums(sums[i / PANEL_VECTORS][i % PANEL_VECTORS]);
}

/* Every row writes a sighting, and only one that saw something moves on, which needs no branch. */
PC_INLINE pc_sighting *report(int rows, const pc_byte_query *queries, tile dots, const float *terms,
                              int64_t panel, pc_sighting *next)
{
    UNROLLED
    for (int row = 0; row < rows; row++) {
        uint32_t lanes = 0;
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++) {
            const floats steps = load_floats(terms + PC_TERM_STEP * PANEL_WIDTH + v * FLOATS);
            const floats bases = load_floats(terms + PC_TERM_BASE * PANEL_WIDTH + v * FLOATS);
            const floats values =
                fused_floats(__builtin_convertvector(dots[row][v], floats) * steps,
                             splat_floats(queries[row].step), bases);
            store_floats(next->values + v * FLOATS, values);
            lanes |= at_most_floats(values, splat_floats(queries[row].limit)) << v * FLOATS;
        }
        next->lanes = lanes;
        next->query = (int16_t)row;
        next->panel = (int16_t)panel;
        next += lanes != 0;
    }
    return next;
}

PC_INLINE int64_t sight_rows(int rows, const pc_byte_query *given, const void *panels,
                             int64_t panel_count, int64_t words, pc_sighting *sightings)
{
    pc_byte_query queries[TILE_ROWS];
    const int8_t *bytes[TILE_ROWS];
    for (int row = 0; row < rows; row++) {
        queries[row] = (pc_byte_query){NULL, -2 * given[row].step, given[row].limit};
        bytes[row] = given[row].bytes;
    }
    pc_sighting *next = sightings;
    const float *panel = panels;
    for (int64_t number = 0; number < panel_count; number++) {
        const float *starts = panel + words * PANEL_WIDTH;
        tile dots;
        sum_stretch(rows, bytes, panel, starts, 0, pc_min(STRETCH_WORDS, words), dots);
        for (int64_t first = STRETCH_WORDS; first < words; first += STRETCH_WORDS) {
            tile more;
            starts += PANEL_WIDTH;
            sum_stretch(rows, bytes, panel, starts, first, pc_min(STRETCH_WORDS, words - first),
                        more);
            UNROLLED
            for (int i = 0; i < rows * PANEL_VECTORS; i++)
                dots[i / PANEL_VECTORS][i % PANEL_VECTORS] +=
                    more[i / PANEL_VECTORS][i % PANEL_VECTORS];
        }
        next = report(rows, queries, dots, starts + PANEL_WIDTH, number, next);
        panel = starts + (1 + PC_TERM_COUNT) * PANEL_WIDTH;
    }
    return next - sightings;
}

static int64_t sight(const pc_byte_query *queries, const void *panels, int64_t panel_count,
                     int64_t words, pc_sighting *sightings)
{
    return sight_rows(TILE_ROWS, queries, panels, panel_count, words, sightings);
}

static int64_t sight_one(const pc_byte_query *query, const void *panels, int64_t panel_count,
                         int64_t words, pc_sighting *sightings)
{
    return sight_rows(1, query, panels, panel_count, words, sightings);
}

const pc_byte_kernels AT_THIS_LEVEL(pc_byte_kernels) = {STRETCH_WORDS, round_to_bytes, add_offset,
                                                        start_sums,    sight,          sight_one};
