/* The inner loops. Each template beside this file is compiled once for each instruction set. */
#ifndef PC_KERNELS_KERNELS_H
#define PC_KERNELS_KERNELS_H

#include "base/fixed.h"
#include "parallel/job.h"

/* Every metric is one of three folds over the axes' differences. Its result is the "reduced"
 * distance, which orders pairs as the metric does. */
typedef enum pc_fold { PC_FOLD_SQUARES, PC_FOLD_SUM, PC_FOLD_MAX } pc_fold;

typedef struct pc_norm {
    int64_t dims;
    pc_fold fold;
    const double *box; /* each axis's period, infinite if it has none; or NULL */
} pc_norm;

/* The canonical distance. Axis j gives |a - b|, or the period less that where it is smaller. It is
 * folded into lane j mod 16, with a fused multiply-add for squares, and the lanes are then folded
 * by halves. With up to 16 axes there is just one lane. */
enum { PC_CANONICAL_LANES = 16 };

/* A tree's leaf is [dims][PC_LEAF] coordinates. A node is [dims][2][PC_FANOUT]: the least and the
 * greatest coordinate in each child. */
enum { PC_LEAF = 32, PC_FANOUT = 8 };

/* Seeks the references with distance + bias_factor * bias <= threshold, in reduced units. */
typedef struct pc_query {
    const double *point;
    double threshold;
    double bias_factor; /* not negative */
    int64_t wanted;     /* if not 0, only this many of the nearest matter; not with biases */
    int64_t excluded;   /* the label of references to pass over */
    void *state;        /* the caller's */
} pc_query;

typedef struct pc_distance_kernels {
    double (*pair)(const pc_norm *norm, const double *a, const double *b);

    /* From `point` to the packed rows numbered in `which`. */
    void (*chosen)(const pc_norm *norm, const double *point, const double *rows,
                   const int32_t *which, int64_t count, double *distances);

    /* The distances to a leaf's points, folded in one lane, and a bit for each that the query
     * seeks. `biases` may be NULL. */
    uint32_t (*leaf)(const pc_norm *norm, const pc_query *query, const double *leaf,
                     const double *biases, double distances[PC_LEAF]);

    /* For each query numbered in `live`, a lower bound on what `leaf` gives for any point in each
     * child, bias included. `least` gets each child's lowest bound among the queries that seek
     * anything there, or NaN if none does. */
    void (*node)(const pc_norm *norm, const pc_query *queries, const uint8_t *live, int count,
                 const double *node, const double *biases, double (*bounds)[PC_FANOUT],
                 double least[PC_FANOUT]);
} pc_distance_kernels;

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

typedef struct pc_row_kernels {
    /* Floats of any alignment to doubles. */
    void (*widen)(const void *floats, int64_t count, double *out);

    /* Widens each place's least and greatest value, and least magnitude above 0, to cover `values`.
     * Returns false if one is not finite. */
    bool (*extend_ranges)(const double *values, int64_t count, double *least, double *greatest,
                          double *finest);

    /* Adds weight * values[j] to the sum whose limbs are sums[j], sums[count + j] and so on. */
    void (*accumulate)(const pc_fixed *format, const double *values, int64_t count, double weight,
                       int64_t *sums);
} pc_row_kernels;

typedef struct pc_kernels {
    const pc_distance_kernels *distance;
    const pc_filter_kernels *filter;
    const pc_row_kernels *row;
} pc_kernels;

const pc_kernels *pc_kernels_at(pc_level level);

static inline const pc_kernels *pc_job_kernels(const pc_job *job)
{
    return pc_kernels_at(job->comm->level);
}

/* The tables of one instruction set, as its templates name them. */
#define PC_DECLARE_KERNELS(level)                                                                  \
    extern const pc_distance_kernels pc_distance_kernels_##level;                                  \
    extern const pc_filter_kernels pc_filter_kernels_##level;                                      \
    extern const pc_row_kernels pc_row_kernels_##level

#define PC_KERNELS_OF(level)                                                                       \
    {                                                                                              \
        &pc_distance_kernels_##level, &pc_filter_kernels_##level, &pc_row_kernels_##level          \
    }

#endif
