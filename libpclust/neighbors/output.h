/* The result of a search, and the refusal of one that would not fit. */
#ifndef PC_NEIGHBORS_OUTPUT_H
#define PC_NEIGHBORS_OUTPUT_H

#include "data/result.h"
#include "neighbors/rounds.h"

typedef struct pc_neighbor_table {
    int64_t k;
    int64_t *ids;
    double *distances;
    int64_t *offsets;
    pc_neighbors_method method;
    bool of_references; /* among themselves */
} pc_neighbor_table;

/* Collective. Answers the inquiry, whose sink and expected count it sets, into `result`. */
void pc_answer_into(pc_job *job, pc_inquiry inquiry, pc_result *result);

/* NULL unless `result` is a search's. */
const pc_neighbor_table *pc_neighbor_table_of(const pc_result *result);

#endif
