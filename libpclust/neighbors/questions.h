/* Queries on their way through a search, and where their neighbours go. */
#ifndef PC_NEIGHBORS_QUESTIONS_H
#define PC_NEIGHBORS_QUESTIONS_H

#include "search/search.h"

typedef struct pc_request {
    int64_t k; /* 0 for no limit */
    bool count_only;
} pc_request;

/* What travels with a query's coordinates. */
typedef struct pc_ticket {
    double threshold;
    int64_t excluded;
    int32_t rank; /* that awaits the answer, */
    int32_t row;  /* under this number */
} pc_ticket;

typedef struct pc_questions {
    pc_points points;

    /* Tickets lie `ticket_stride` bytes apart, at the points' places. */
    const char *tickets;
    int64_t ticket_stride;

    /* The host's own queries have none yet. They are made from these, with the place as the row. */
    int rank;
    bool exclude_self;
    double threshold;
    const double *radii; /* at the points' places, or NULL for `threshold` */
} pc_questions;

static inline pc_ticket pc_ticket_of(const pc_questions *questions, int64_t number)
{
    const pc_rows *rows = &questions->points.rows;
    const int64_t place = pc_row_place(rows, number);
    pc_ticket ticket = {questions->threshold, PC_EXCLUDE_NOTHING, questions->rank, (int32_t)place};
    if (questions->tickets != NULL) {
        memcpy(&ticket, questions->tickets + place * questions->ticket_stride, sizeof ticket);
        return ticket;
    }
    if (questions->radii != NULL)
        ticket.threshold = pc_reduced_radius(questions->points.metric, questions->radii[place]);
    if (questions->exclude_self)
        ticket.excluded = pc_row_id(rows, number);
    return ticket;
}

/* The questions numbered in `chosen`, in that order. Only points.rows.places is new. */
static inline pc_questions pc_questions_choose(pc_job *job, const pc_questions *questions,
                                               const int32_t *chosen, int64_t count)
{
    pc_questions subset = *questions;
    subset.points = pc_points_choose(job, &questions->points, chosen, count);
    return subset;
}

/* Takes some of a row's neighbours, sorted, which no other worker does for that row meanwhile. A
 * count alone comes with no entries. `expect` may be NULL, and tells of a row that comes soon. */
typedef struct pc_sink {
    void (*take)(void *context, int worker, int64_t row, pc_found found);
    void (*expect)(void *context, int64_t row);
    void *context;
} pc_sink;

#endif
