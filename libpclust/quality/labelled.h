/* The points that a measure judges, with their labels renumbered from 0. */
#ifndef PC_QUALITY_LABELLED_H
#define PC_QUALITY_LABELLED_H

#include "data/points.h"

typedef struct pc_labelled {
    pc_points points; /* those with a label and a positive weight */
    pc_survey survey;
    int32_t *labels;
    int64_t clusters; /* over all ranks; at least 2 */
} pc_labelled;

typedef double (*pc_measure)(pc_job *job, const pc_labelled *labelled, const void *argument);

/* Collective. Runs `measure` as the public call `call`. The score is NaN after an error. */
pc_status pc_judge(const pc_dataset *points, const int64_t *labels, const char *call,
                   pc_measure measure, const void *argument, double *score);

#endif
