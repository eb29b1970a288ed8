/* The filter on points rounded to bytes. search/bytes.c has the proof of its bounds.
 *
 * A panel holds pc_filter_kernels.panel_width references as rows of 32-bit words: a row for each
 * four axes, a row of starting sums for each stretch of those, and a row for each of the terms.
 */
#ifndef PC_KERNELS_BYTE_H
#define PC_KERNELS_BYTE_H

#include "kernels/filter.h"

enum { PC_TERM_STEP, PC_TERM_BASE, PC_TERM_SPREAD, PC_TERM_COUNT };

typedef struct pc_byte_query {
    const int8_t *bytes;
    float step;
    float limit;
} pc_byte_query;

/* The references of one panel for which base - 2 * (the dot product) is within a query's limit. */
typedef struct pc_sighting {
    float values[PC_MOST_PANEL_WIDTH];
    uint32_t lanes; /* a bit for each */
    int16_t query;
    int16_t panel;
} pc_sighting;

/* Returns how many sightings there are, by ascending panel. Needs room for one for each query and
 * panel. */
typedef int64_t (*pc_sight)(const pc_byte_query *queries, const void *panels, int64_t panel_count,
                            int64_t words, pc_sighting *sightings);

typedef struct pc_byte_kernels {
    int64_t stretch; /* words */

    /* Rounds to bytes, padded to whole words, and returns what one of them is worth. `point` must
     * be followed by PC_MOST_PANEL_WIDTH zeros. */
    float (*round)(const float *point, int64_t dims, int8_t *bytes, float *squared_error);

    /* The last steps for a rounded query, and for a panel whose words are in place. */
    void (*finish_query)(int8_t *bytes, int64_t words);
    void (*finish_panel)(void *panel, int64_t words);

    pc_sight sight;     /* for tile_rows queries */
    pc_sight sight_one; /* for one */
} pc_byte_kernels;

#endif
