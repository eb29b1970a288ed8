#ifndef DRIVER_TEXT_LAYOUT_H
#define DRIVER_TEXT_LAYOUT_H

#include "input/table.h"
#include "input/text_sample.h"

struct text_layout {
    struct lines *lines;
    struct sample sample;
    int64_t data_start;     /* the offset after the titles and the header */
    int64_t doubtful_start; /* of the first row if it has no header above it, or else -1 */
};

/* Tells the titles, the header and the rows apart, and describes the columns in `table`. */
struct text_layout *text_layout_find(struct table *table);

#endif
