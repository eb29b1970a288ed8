/* Answering questions over all ranks, in rounds of bounded memory. */
#ifndef PC_NEIGHBORS_ROUNDS_H
#define PC_NEIGHBORS_ROUNDS_H

#include "neighbors/layout.h"

typedef struct pc_inquiry {
    const pc_references *references;
    const pc_questions *questions; /* the host's, which have no tickets */
    bool are_references;           /* they are the very points that were laid out, on all ranks */
    pc_request request;
    int64_t expected; /* neighbours of each */
    pc_sink sink;     /* gets each of the host's rows at most once */
} pc_inquiry;

/* Collective. */
void pc_answer(pc_job *job, const pc_inquiry *inquiry);

#endif
