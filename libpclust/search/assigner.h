/* The inside of an assigner, for the files that make it up.
 *
 * Points and centres are rounded to shorts where dot products suit, and otherwise to floats. Only a
 * point whose bounds overlap gets canonical distances. Between passes, a point keeps an upper bound
 * for its own centre and, for each group of centres, a lower bound for the others in it: Yinyang's
 * bounds (Ding et al., 2015), which are Hamerly's when there is one group.
 */
#ifndef PC_SEARCH_ASSIGNER_H
#define PC_SEARCH_ASSIGNER_H

#include "base/sort.h"
#include "search/assign.h"
#include "search/filter.h"

enum { PC_DISTRICTS = 16 };

/* The centres, as the kernels take them. A centre's place is its position in `order`. */
typedef struct pc_center_table {
    const double *values;
    int64_t count;
    int64_t groups;
    int64_t group_size; /* in places, whole panels */
    int32_t *order;
    int32_t *group_of;
    float *rounded;      /* panels of shorts, or packed floats */
    double *previous;    /* the values in the last pass */
    float *drifts;       /* since then, from above */
    float *group_drifts; /* the largest in each group */

    /* See assign_districts.c. */
    int64_t list_length; /* 0 if there are no districts */
    int32_t *district_of;
    int32_t *lists;
    float *rounded_lists;
    float *reaches; /* from each centre to those that its district does not list, from below */
} pc_center_table;

/* A worker's scratch. Unless said otherwise, an array has an item for each point of a batch. */
typedef struct pc_workspace {
    double *block;  /* pc_points_per_block points */
    float *panel;   /* a panel of floats */
    float *rounded; /* for a batch that is not kept rounded */
    int32_t *doubtful;
    int32_t *listed;
    int32_t *earlier_labels;
    int32_t *homes;        /* the group that the point has scanned first */
    int32_t *group_starts; /* for each group or district, and two more */
    float *own_lowers;     /* for the point's own centre */
    pc_two_nearest found;
    pc_move *moves;

    /* For each centre. */
    float *bounds;
    int32_t *rivals;
    double *distances;
    pc_entry *entries;

    /* For a pass that keeps nothing. */
    int32_t *labels;
    float *uppers;
    float *lowers;

    int64_t verified; /* canonical distances in this pass */
    char separation[64];
} pc_workspace;

struct pc_assigner {
    pc_job *job;
    pc_points points;
    pc_assigner_plan plan;
    pc_frame frame;
    const pc_assign_kernels *kernels;
    bool shorts;
    int64_t rounded_length; /* of a point, in floats */
    int64_t batch_size;     /* whole panels */
    pc_center_table centers;
    pc_workspace *workspaces;
    char *memory; /* the one block behind all the arrays of the table and the workspaces */

    int64_t kept_count; /* of the first points, in whole batches, which stay rounded */
    float *kept;
    bool primed;   /* a pass has filled in `kept` and the bounds */
    bool labelled; /* a pass has filled in the labels */
    float *uppers;
    float *lowers; /* [batches][groups][batch_size] */
};

/* A run of points, with its part of the arrays above. */
typedef struct pc_batch {
    const pc_assigner *assigner;
    pc_workspace *workspace;
    int64_t first;
    int64_t count;
    const float *rounded;
    int32_t *labels;
    float *uppers;
    float *lowers;
} pc_batch;

/* assign_centers.c. Rounds `count` packed points into `out`. */
void pc_round_points(const pc_assigner *assigner, pc_workspace *workspace, const double *points,
                     int64_t count, float *out);

/* Fills in the table for a pass. */
void pc_set_centers(pc_assigner *assigner, const double *values, int64_t count);

/* assign_districts.c. The lists are made anew for each pass. */
int64_t pc_district_list_length(const pc_assigner *assigner);
void pc_list_districts(pc_assigner *assigner);

/* assign_batch.c. Makes the labels and bounds right for the first `count` points listed in
 * workspace->doubtful. Their own_lowers are then a lower bound for every centre. */
void pc_settle(const pc_batch *batch, int64_t count);

#endif
