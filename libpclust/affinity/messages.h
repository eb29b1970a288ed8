/* The messages of affinity propagation, without their matrices.
 *
 * An iteration damps each message toward a target. With m(i) the largest a(i, k) + s(i, k) of row
 * i, and c(k) = r(k, k) + the sum of max(0, r(i, k)) over i != k, the targets are
 *
 *     r(i, k):  s(i, k) - m(i), with the second largest instead at the k that gave m(i)
 *     a(i, k):  min(0, c(k)) - max(0, max(0, r(i, k)) - max(0, c(k)))
 *     a(k, k):  c(k) - r(k, k)
 *
 * Damping is linear, so each term of a target can be damped on its own:
 *
 *     r(i, k) = gain s(i, k) - baseline(i) + bonus(i, k)
 *     a(i, k) = availability(k) - deficit(i, k)
 *
 * A bonus exists only for a row's few favourites, the points that ever gave its maximum. A deficit
 * exists only where r(i, k) was ever positive, which apart from favourites is a first stretch of
 * the row's list of neighbours. This is the dense iteration, rearranged and not approximated.
 */
#ifndef PC_AFFINITY_MESSAGES_H
#define PC_AFFINITY_MESSAGES_H

#include "affinity/lists.h"

typedef struct pc_favorite {
    int32_t point;
    double cost;
    double bonus;
    double deficit; /* what the bonus adds to the one in the row's list */
} pc_favorite;

enum { PC_UNPLACED = INT32_MAX };

/* A point with its a + s in some row. */
typedef struct pc_offer {
    double value;
    double cost;
    int32_t point; /* -1 for none */
    int32_t place; /* in the row's list, or PC_UNPLACED */
} pc_offer;

typedef struct pc_message_row {
    double baseline;
    double own_responsibility;
    double own_availability;
    double evidence; /* their sum, at the end of the last finished iteration */
    pc_offer best;
    pc_offer second;
    double *deficits; /* for the first listed points, over the messages' `decay` */
    pc_favorite *favorites;
    int32_t deficit_count;
    int32_t favorite_count;
    int32_t positive_count; /* listed points with a positive responsibility before any bonus */
    int32_t flips;          /* of the evidence's sign, since the damping was last raised */
    bool has_responded;     /* in this iteration */
} pc_message_row;

/* What all ranks know of the iteration before the latest: the counts ride on its reduction. */
typedef struct pc_tally {
    int64_t exemplars;
    int64_t changed;  /* points that became or ceased to be one */
    int64_t restless; /* those of them that have done so often */
} pc_tally;

typedef struct pc_messages {
    pc_job *job;
    const pc_problem *problem;
    const pc_message_kernels *kernels;
    pc_neighbor_lists *lists;
    const double *preferences;
    double damping;
    double gain; /* 1, damped from 0 */
    /* The product of the dampings. Deficits are stored over it, so that they decay without being
     * touched once their responsibility is no longer positive. */
    double decay;
    double rescale; /* what stored deficits must be multiplied by in this iteration */
    pc_message_row *rows;
    double *availabilities;
    double highest_availability;
    double *surpluses; /* max(0, c(k)) */
    double *biases;    /* for the tree of a narrow problem */

    pc_fixed format;
    int64_t sum_length;
    int64_t *worker_sums; /* each worker's part of c, then of the tally */
    int64_t *sums;        /* the last reduction of those */
    double *needs;        /* the cost that each row's list must reach, or NaN if it does */
    int32_t *needy;
} pc_messages;

/* Collective. Starts from zero, and takes the first half of the first iteration. */
pc_messages *pc_messages_start(pc_job *job, pc_neighbor_lists *lists, const double *preferences,
                               double damping);
void pc_messages_free(pc_messages *messages);

/* Collective, with one reduction. Finishes an iteration, and takes the first half of the next. */
pc_tally pc_messages_iterate(pc_messages *messages);

void pc_messages_raise_damping(pc_messages *messages, double damping);

/* Collective. A new array of a(k, k) + r(k, k) in the last finished iteration, for every point. */
double *pc_messages_evidence(const pc_messages *messages);

/* Sets `best` and `second` for up to PC_BATCH rows. A row whose list is too short for that gets a
 * need instead. */
void pc_find_maxima(pc_messages *messages, int worker, const int32_t *rows, int count);

#endif
