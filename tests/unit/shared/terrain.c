#include "shared/terrain.h"

static double coordinate(enum terrain terrain, int64_t row, int64_t axis, double noise)
{
    switch (terrain) {
    case TIED:
        return floor(3 * noise) + 1;
    case IDENTICAL:
        return 0.1;
    case OUTLIERS:
        return row % 29 == 3 ? noise * pow(1e6, (double)(row % 5 + 1)) : noise;
    case SHIFTED:
        return noise + 1e8;
    case TINY:
        return noise * 1e-110;
    case VAST:
        return noise * 1e110;
    case TIGHT_FAR_CLUSTERS:
        return (double)((row + axis) % 3 + 1) + noise * 1e-7;
    case ONE_WIDE_COLUMN:
        return axis == 0 ? noise * 1e6 : noise;
    case MANY_SCALES:
        return ldexp(noise - 0.5, (int)(row * 37 % 160) - 120);
    default:
        return noise;
    }
}

struct sample terrain_sample(enum terrain terrain, uint64_t seed, int64_t count, int64_t dims,
                             bool periodic)
{
    struct sample sample = uniform_sample(seed, count, dims);
    for (int64_t i = 0; i < count * dims; i++)
        sample.values[i] = coordinate(terrain, i / dims, i % dims, sample.values[i]);
    double *box = test_alloc(dims, sizeof *box);
    for (int64_t axis = 0; axis < dims; axis++)
        box[axis] = axis % 3 == 2 ? 0 : fabs(coordinate(terrain, 0, axis, 0.9));
    sample.box = periodic ? box : NULL;
    return sample;
}

pc_points view_rows(pc_job *job, const struct sample *sample, int64_t first, int64_t count,
                    const pc_kernels *kernels)
{
    const pc_space space = {.dims = sample->dims, .metric = sample->metric, .periods = sample->box};
    pc_points points = pc_points_open_copy(job, &space, row_of(sample, first), count, "row");
    points.kernels = kernels;
    return points;
}
