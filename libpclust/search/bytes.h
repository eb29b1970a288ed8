/* Bounds on squared distances, in a frame's units, from points rounded to bytes. */
#ifndef PC_SEARCH_BYTES_H
#define PC_SEARCH_BYTES_H

#include "search/filter.h"

/* Bytes serve squared distances outside a periodic box, given enough axes to pay. */
bool pc_bytes_suit(const pc_norm *norm);

typedef struct pc_byte_panels {
    const pc_byte_kernels *kernels;
    int64_t words; /* of four bytes, in a rounded point */
    int64_t rows;  /* in a panel */
    float balance; /* a typical point's rounding error over its length */
    float *panels;
} pc_byte_panels;

pc_byte_panels pc_byte_panels_build(pc_job *job, const pc_frame *frame,
                                    const pc_points *references);

/* A pair's distance is at least the query's base plus the value of a sighting, and at most that
 * plus both points' spreads. */
typedef struct pc_rounding {
    float step;
    float base;
    float spread;
} pc_rounding;

/* Fills 4 * words bytes. `narrowed` is scratch for a narrowed point. */
pc_rounding pc_round_query(const pc_frame *frame, const pc_byte_panels *panels, const double *point,
                           float *narrowed, int8_t *bytes);

/* The panel that starts at the reference `first`, and a term of each of its references. */
static inline const float *pc_byte_panel(const pc_byte_panels *panels, int64_t first)
{
    return panels->panels + first * panels->rows;
}

static inline const float *pc_byte_terms(const pc_frame *frame, const pc_byte_panels *panels,
                                         int64_t first, int term)
{
    return pc_byte_panel(panels, first) +
           (panels->rows - PC_TERM_COUNT + term) * frame->kernels->panel_width;
}

#endif
