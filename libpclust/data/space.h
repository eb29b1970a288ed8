/* The space in which points lie: their metric, periodic box and column scaling. */
#ifndef PC_DATA_SPACE_H
#define PC_DATA_SPACE_H

#include "kernels/kernels.h"
#include "pclust/dataset.h"

typedef struct pc_space {
    int64_t dims;
    pc_metric metric;
    const double *periods; /* in the host's units, 0 where there is none; or NULL */
    const double *offsets; /* NULL together with the scales */
    const double *scales;
} pc_space;

/* A copy whose arrays are the job's kept blocks, for a handle. */
pc_space pc_space_keep(pc_job *job, const pc_space *space);

/* Whether the host has set nothing, and whether it has set the same. */
bool pc_space_is_default(const pc_space *space);
bool pc_spaces_are_equal(const pc_space *a, const pc_space *b);

/* The norm that measures points as a view hands them out. Its box is one of the job's blocks. */
pc_norm pc_space_norm(pc_job *job, const pc_space *space);

/* Turns a point as a view hands it out back into the host's units. */
void pc_space_unscale(const pc_space *space, double *point);

/* Cosine distance is half the squared distance between unit vectors. */
static inline double pc_true_distance(pc_metric metric, double reduced)
{
    if (metric == PC_EUCLIDEAN)
        return sqrt(reduced);
    return metric == PC_COSINE ? reduced / 2 : reduced;
}

/* The largest reduced distance whose true distance is at most `distance`. */
double pc_reduced_radius(pc_metric metric, double distance);

#endif
