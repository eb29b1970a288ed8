/* The tile scan: a filter bounds every pair, and the few survivors get the canonical distance. */
#ifndef PC_SEARCH_SCAN_H
#define PC_SEARCH_SCAN_H

#include "search/bytes.h"
#include "search/search.h"

typedef struct pc_scan {
    pc_points references;
    pc_frame frame;
    pc_byte_panels bytes; /* without panels where bytes do not suit or would not pay */
    const double *biases;
    double least_bias;
    const int64_t *labels;
} pc_scan;

pc_scan *pc_scan_build(pc_job *job, const pc_points *references, double queries);
void pc_scan_free(pc_job *job, pc_scan *scan);
void pc_scan_set_biases(pc_scan *scan, const double *biases);
void pc_scan_search(pc_searcher *searcher, const pc_scan *scan, pc_query *queries, int count,
                    pc_accept accept);

#endif
