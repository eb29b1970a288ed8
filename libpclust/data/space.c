#include "data/space.h"

#include <float.h>

static const double *keep_axes(pc_job *job, const double *values, int64_t dims)
{
    return values ? pc_keep(job, pc_duplicate(job, values, dims, sizeof *values)) : NULL;
}

pc_space pc_space_keep(pc_job *job, const pc_space *space)
{
    pc_space kept = *space;
    kept.periods = keep_axes(job, space->periods, space->dims);
    kept.offsets = keep_axes(job, space->offsets, space->dims);
    kept.scales = keep_axes(job, space->scales, space->dims);
    return kept;
}

bool pc_space_is_default(const pc_space *space)
{
    return pc_spaces_are_equal(space, &(pc_space){.dims = space->dims});
}

static bool axes_are_equal(const double *a, const double *b, int64_t dims)
{
    for (int64_t axis = 0; a != NULL && b != NULL && axis < dims; axis++)
        if (a[axis] != b[axis])
            return false;
    return (a == NULL) == (b == NULL);
}

bool pc_spaces_are_equal(const pc_space *a, const pc_space *b)
{
    return a->dims == b->dims && a->metric == b->metric &&
           axes_are_equal(a->periods, b->periods, a->dims) &&
           axes_are_equal(a->offsets, b->offsets, a->dims) &&
           axes_are_equal(a->scales, b->scales, a->dims);
}

pc_norm pc_space_norm(pc_job *job, const pc_space *space)
{
    pc_norm norm = {.dims = space->dims, .fold = PC_FOLD_SQUARES};
    if (space->metric == PC_MANHATTAN)
        norm.fold = PC_FOLD_SUM;
    if (space->metric == PC_CHEBYSHEV)
        norm.fold = PC_FOLD_MAX;
    if (space->periods == NULL)
        return norm;

    double *box = pc_alloc(job, space->dims, sizeof *box);
    for (int64_t axis = 0; axis < space->dims; axis++) {
        const double period = space->periods[axis] / (space->scales ? space->scales[axis] : 1);
        box[axis] = period > 0 ? period : INFINITY;
    }
    norm.box = box;
    return norm;
}

void pc_space_unscale(const pc_space *space, double *point)
{
    for (int64_t axis = 0; space->scales != NULL && axis < space->dims; axis++)
        point[axis] = point[axis] * space->scales[axis] + space->offsets[axis];
}

double pc_reduced_radius(pc_metric metric, double distance)
{
    if (metric == PC_COSINE)
        return 2 * distance;
    if (metric != PC_EUCLIDEAN || distance < 0)
        return distance;
    /* Several squares share a rounded root, and the rounded square is within a step of them. */
    double square = distance * distance;
    while (sqrt(square) > distance)
        square = nextafter(square, 0);
    while (square < DBL_MAX && sqrt(nextafter(square, INFINITY)) <= distance)
        square = nextafter(square, INFINITY);
    return square;
}
