/* Rows' neighbours, as they are put together from the ranks that hold them. */
#ifndef PC_NEIGHBORS_ANSWERS_H
#define PC_NEIGHBORS_ANSWERS_H

#include "neighbors/questions.h"

typedef struct pc_answers {
    pc_job *job;
    pc_request request;
    int64_t count;
    pc_found *rows;
    int32_t *capacities;
    struct pc_arena *arenas; /* for each worker */
} pc_answers;

pc_answers *pc_answers_create(pc_job *job, pc_request request, int64_t count);
void pc_answers_free(pc_answers *answers);

/* Merges what it is given into the row's list, and keeps the k nearest. */
pc_sink pc_answers_sink(pc_answers *answers);

/* The reduced distance past which nothing more matters to a row, given its threshold so far. */
static inline double pc_answers_reach(const pc_answers *answers, int64_t row, double threshold)
{
    const pc_found *found = &answers->rows[row];
    const bool full = answers->request.k > 0 && found->count == answers->request.k;
    return full ? found->entries[found->count - 1].key : threshold;
}

#endif
