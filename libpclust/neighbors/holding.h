/* The references that one rank holds, ready to be searched. */
#ifndef PC_NEIGHBORS_HOLDING_H
#define PC_NEIGHBORS_HOLDING_H

#include "neighbors/questions.h"

/* If the references hold many duplicates, the index has each distinct point once, numbered by its
 * lowest id. Otherwise every copy would tie with every other, and nothing could be pruned. */
typedef struct pc_holding {
    pc_search_index *index;
    int64_t *copy_starts; /* of each distinct point's ids, and their end; or NULL */
    int64_t *copy_ids;    /* ascending for each */
} pc_holding;

/* What `references` points to must outlive the holding. */
pc_holding pc_holding_build(pc_job *job, const pc_points *references, pc_search_plan plan);

/* The order in which the references are best searched for themselves, or NULL if it has none. */
const int32_t *pc_holding_order(const pc_holding *holding);

/* Gives the sink each question's neighbours here, under the question's number or, if `by_row` is
 * set, its ticket's row. Questions are taken in spatial order unless they are `in_order`. */
typedef struct pc_holding_call {
    pc_request request;
    bool in_order;
    bool by_row;
    pc_sink sink;
} pc_holding_call;

void pc_holding_search(pc_job *job, const pc_holding *holding, pc_searcher **searchers,
                       const pc_questions *questions, pc_holding_call call);

#endif
