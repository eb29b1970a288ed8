/* Kinds of data on which bounds and trees go wrong. */
#ifndef TESTS_TERRAIN_H
#define TESTS_TERRAIN_H

#include "data/points.h"
#include "support/sample.h"

enum terrain {
    EASY,
    TIED,
    IDENTICAL,
    OUTLIERS,
    SHIFTED,
    TINY,
    VAST,
    TIGHT_FAR_CLUSTERS,
    ONE_WIDE_COLUMN,
    MANY_SCALES,
    TERRAINS
};

/* A periodic sample has a box on two axes of every three, which some points lie outside. */
struct sample terrain_sample(enum terrain terrain, uint64_t seed, int64_t count, int64_t dims,
                             bool periodic);

/* A view of `count` rows from `first` on, which uses `kernels`. */
pc_points view_rows(pc_job *job, const struct sample *sample, int64_t first, int64_t count,
                    const pc_kernels *kernels);

#endif
