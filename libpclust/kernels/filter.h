/* Low-precision bounds, which only rule pairs out. */
#ifndef PC_KERNELS_FILTER_H
#define PC_KERNELS_FILTER_H

#include "kernels/assign.h"

/* Filters give cheap bounds for a tile of queries against panels of references. A float panel is
 * [dims][panel_width]. */
enum { PC_MOST_TILE_ROWS = 8, PC_MOST_PANEL_WIDTH = 32 };

typedef struct pc_filter_kernels {
    int tile_rows;
    int panel_width;

    /* (point - origin) * scale, clamped to +-limit. Returns its squared length. */
    float (*narrow)(const double *point, const double *origin, double scale, float limit,
                    int64_t dims, float *out);

    /* Fills tile_rows rows of `out`, `stride` apart, for `panel_count` panels. */
    void (*float_folds)(const pc_norm *norm, const float *box, const float *const *queries,
                        const float *panels, int64_t panel_count, float *out, int64_t stride);

    /* The places of the values up to `limit`, ascending. `values` is readable up to a whole
     * panel. Returns how many. */
    int64_t (*collect)(const float *values, int64_t count, float limit, int32_t *places);

    const pc_assign_kernels *assign;
} pc_filter_kernels;

#endif
