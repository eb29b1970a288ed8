/* Low-precision bounds, which only rule pairs out. */
#ifndef PC_KERNELS_FILTER_H
#define PC_KERNELS_FILTER_H

#include "kernels/distance.h"

/* A point rounded to bytes: x is about step * bytes. search/filter.c has the proofs. */
typedef struct pc_rounding {
    float step;
    float error;  /* at least |x - step * bytes| */
    float length; /* at least |x| + error */
    float square; /* at most |x|^2 */
    int32_t sum;  /* of the bytes */
} pc_rounding;

/* Filters give cheap bounds for a tile of queries against panels of references. A float panel is
 * [dims][panel_width]. A byte panel is [words][panel_width][4] bytes, each plus byte_offset, then
 * [4][panel_width] floats: the step, error, length and square. */
enum { PC_MOST_TILE_ROWS = 8, PC_MOST_PANEL_WIDTH = 32, PC_PANEL_TERMS = 4 };

typedef struct pc_filter_kernels {
    int tile_rows;
    int panel_width;
    int byte_offset;

    /* (point - origin) * scale, clamped to +-limit. Returns its squared length. */
    float (*narrow)(const double *point, const double *origin, double scale, float limit,
                    int64_t dims, float *out);

    /* Rounds to bytes, padded to whole words. Sets `step`, `sum`, and `error` to its square.
     * `point` must be followed by PC_MOST_PANEL_WIDTH zeros. */
    void (*round)(const float *point, int64_t dims, int8_t *bytes, pc_rounding *rounding);

    /* Each fills tile_rows rows of `out`, `stride` apart, for `panel_count` panels. */
    void (*byte_bounds)(const int8_t *const *queries, const pc_rounding *const *roundings,
                        const void *panels, int64_t panel_count, int64_t words, float *out,
                        int64_t stride);
    void (*float_folds)(const pc_norm *norm, const float *box, const float *const *queries,
                        const float *panels, int64_t panel_count, float *out, int64_t stride);

    /* The places of the values up to `limit`, ascending. `values` is readable up to a whole
     * panel. Returns how many. */
    int64_t (*collect)(const float *values, int64_t count, float limit, int32_t *places);
} pc_filter_kernels;

#endif
