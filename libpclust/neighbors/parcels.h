/* Questions and answers as they travel. Each takes one exchange. */
#ifndef PC_NEIGHBORS_PARCELS_H
#define PC_NEIGHBORS_PARCELS_H

#include "neighbors/answers.h"

/* What a sender adds to the questions that it passes on. */
typedef struct pc_mailing {
    const pc_questions *questions;
    pc_type type;             /* of the coordinates, the same on all ranks */
    const double *thresholds; /* if set, they replace the tickets', and answers return here */
} pc_mailing;

/* A new parcel of the questions numbered in `chosen`, or of the first `count` if that is NULL. */
void *pc_parcel_pack(pc_job *job, const pc_mailing *mailing, const int32_t *chosen, int64_t count,
                     int64_t *bytes);

/* The questions in a parcel. The view's `tickets` is the parcel itself. */
pc_questions pc_parcel_open(const pc_mailing *mailing, const void *parcel, int64_t bytes);

/* Collective. Sends question chosen[i] to ranks[i], and opens the parcel that arrives. */
pc_questions pc_send_questions(pc_job *job, const pc_mailing *mailing, const int32_t *chosen,
                               const int32_t *ranks, int64_t count);

/* Collective. Sends each answer where its question's ticket says, to that rank's `sink`. */
void pc_send_answers(pc_job *job, const pc_questions *questions, const pc_answers *answers,
                     pc_sink sink);

#endif
