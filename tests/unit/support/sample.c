#include "support/sample.h"

#include "base/random.h"

double random_unit(uint64_t *state)
{
    *state += 0x9E3779B97F4A7C15U;
    return pc_random_unit(*state, PC_RANDOM_SYMMETRY, 0, 0);
}

double random_normal(uint64_t *state)
{
    const double radius = sqrt(-2 * log(random_unit(state)));
    return radius * cos(2 * M_PI * random_unit(state));
}

int64_t random_below(uint64_t *state, int64_t limit)
{
    return (int64_t)(random_unit(state) * (double)limit);
}

struct sample sample_of(const double *values, int64_t count, int64_t dims)
{
    return (struct sample){count, dims, .values = test_copy(values, count * dims, sizeof *values)};
}

struct sample uniform_sample(uint64_t seed, int64_t count, int64_t dims)
{
    struct sample sample = {count, dims, .values = test_alloc(count * dims, sizeof(double))};
    for (int64_t i = 0; i < count * dims; i++)
        sample.values[i] = random_unit(&seed);
    return sample;
}

struct sample blob_sample(uint64_t seed, int64_t count, int64_t dims, int64_t centers,
                          double spread)
{
    double *places = test_alloc(centers * dims, sizeof *places);
    for (int64_t i = 0; i < centers * dims; i++)
        places[i] = random_normal(&seed);
    struct sample sample = {count, dims, .values = test_alloc(count * dims, sizeof(double))};
    for (int64_t i = 0; i < count * dims; i++)
        sample.values[i] = places[i % (centers * dims)] + spread * random_normal(&seed);
    return sample;
}

struct sample grid_sample(uint64_t seed, int64_t count, int64_t dims, int64_t levels)
{
    struct sample sample = uniform_sample(seed, count, dims);
    for (int64_t i = 0; i < count * dims; i++)
        sample.values[i] = floor(sample.values[i] * (double)levels);
    return sample;
}

struct sample distance_matrix(const struct sample *points)
{
    const int64_t count = points->count;
    struct sample matrix = {count,
                            count,
                            .values = test_alloc(count * count, sizeof(double)),
                            .weights = points->weights,
                            .masked = points->masked,
                            .kind = PC_DISTANCES};
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++)
            row_of(&matrix, i)[j] = plain_distance(points, row_of(points, i), row_of(points, j));
    return matrix;
}

void round_to_floats(struct sample *sample)
{
    for (int64_t i = 0; i < sample->count * sample->dims; i++)
        sample->values[i] = (float)sample->values[i];
    sample->as_floats = true;
}

static double cosine_distance(const double *a, const double *b, int64_t dims)
{
    long double dot = 0;
    long double a_square = 0;
    long double b_square = 0;
    for (int64_t axis = 0; axis < dims; axis++) {
        dot += (long double)a[axis] * b[axis];
        a_square += (long double)a[axis] * a[axis];
        b_square += (long double)b[axis] * b[axis];
    }
    return fmax((double)(1 - dot / sqrtl(a_square * b_square)), 0);
}

double plain_distance(const struct sample *sample, const double *a, const double *b)
{
    if (sample->metric == PC_COSINE)
        return cosine_distance(a, b, sample->dims);
    double total = 0;
    for (int64_t axis = 0; axis < sample->dims; axis++) {
        double gap = a[axis] - b[axis];
        if (sample->box != NULL && sample->box[axis] > 0)
            gap = remainder(gap, sample->box[axis]);
        if (sample->metric == PC_CHEBYSHEV)
            total = fmax(total, fabs(gap));
        else
            total += sample->metric == PC_MANHATTAN ? fabs(gap) : gap * gap;
    }
    return sample->metric == PC_EUCLIDEAN ? sqrt(total) : total;
}

void *share_of(const struct share *share, const void *whole, size_t size)
{
    if (whole == NULL)
        return NULL;
    void *part = test_alloc(share->count, size);
    for (int64_t i = 0; i < share->count; i++)
        pc_copy_item(part, i, whole, share->rows[i], size);
    return part;
}

void *whole_of(const struct share *share, const void *part, size_t size)
{
    void *whole = test_alloc(share->sample->count, size);
    for (int64_t i = 0; i < share->count; i++)
        pc_copy_item(whole, share->rows[i], part, i, size);
    MPI_Allreduce(MPI_IN_PLACE, whole, (int)((size_t)share->sample->count * size), MPI_BYTE,
                  MPI_BOR, share->team->mpi);
    return whole;
}

/* Uneven shares grow with the cube of the rank, and the first rank has none. */
static int64_t first_row(int64_t count, int rank, int ranks, enum dealing dealing)
{
    if (rank == ranks)
        return count;
    if (dealing == DEAL_ALL_TO_LAST || (dealing == DEAL_UNEVENLY && rank < 2))
        return 0;
    const double fraction = (double)rank / ranks;
    return (int64_t)((double)count * (dealing == DEAL_UNEVENLY ? pow(fraction, 3) : fraction));
}

static const void *in_type(const struct sample *sample, const double *values, int64_t count)
{
    if (!sample->as_floats)
        return values;
    float *floats = test_alloc(count, sizeof *floats);
    for (int64_t i = 0; i < count; i++)
        floats[i] = (float)values[i];
    return floats;
}

/* A matrix's columns follow the rows into their new order. */
static pc_status wrap_matrix(struct share *share, const int64_t *order, pc_type type)
{
    const struct sample *sample = share->sample;
    double *values = test_alloc(share->count * sample->count, sizeof *values);
    int64_t *columns = test_alloc(share->count * sample->count, sizeof *columns);
    int64_t *offsets = test_alloc(share->count + 1, sizeof *offsets);
    int64_t stored = 0;
    for (int64_t i = 0; i < share->count; i++) {
        for (int64_t j = 0; j < sample->count; j++) {
            const double value = row_of(sample, share->rows[i])[order[j]];
            if (sample->sparse && isinf(value))
                continue;
            columns[stored] = j;
            values[stored++] = value;
        }
        offsets[i + 1] = stored;
    }
    pc_comm *comm = share->team->comm;
    const void *typed = in_type(sample, values, stored);
    if (sample->sparse)
        return pc_dataset_wrap_sparse(comm, sample->kind, type, offsets, columns, typed,
                                      share->count, &share->dataset);
    return pc_dataset_wrap_dense(comm, sample->kind, type, typed, share->count, &share->dataset);
}

static void wrap_points(struct share *share, pc_type type)
{
    const struct sample *sample = share->sample;
    const double *values = share_of(share, sample->values, (size_t)sample->dims * sizeof *values);
    REQUIRE_OK(pc_dataset_wrap(share->team->comm, type,
                               in_type(sample, values, share->count * sample->dims), share->count,
                               sample->dims, &share->dataset));
    REQUIRE_OK(pc_dataset_set_metric(share->dataset, sample->metric));
    if (sample->box != NULL)
        REQUIRE_OK(pc_dataset_set_periodic_box(share->dataset, sample->box));
}

struct share deal(const struct team *team, const struct sample *sample, enum dealing dealing)
{
    int64_t *order = test_alloc(sample->count, sizeof *order);
    uint64_t state = (uint64_t)team->ranks;
    for (int64_t i = 0; i < sample->count; i++) {
        const int64_t other = dealing == DEAL_SHUFFLED ? random_below(&state, i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
    const int64_t first = first_row(sample->count, team->rank, team->ranks, dealing);
    const int64_t end = first_row(sample->count, team->rank + 1, team->ranks, dealing);
    struct share share = {team, sample, end - first, order + first, NULL};

    const pc_type type = sample->as_floats ? PC_F32 : PC_F64;
    if (sample->kind != 0)
        REQUIRE_OK(wrap_matrix(&share, order, type));
    else
        wrap_points(&share, type);
    if (dealing == DEAL_SHUFFLED)
        REQUIRE_OK(pc_dataset_set_ids(share.dataset, share.rows));
    if (sample->weights != NULL)
        REQUIRE_OK(pc_dataset_set_weights(share.dataset,
                                          share_of(&share, sample->weights, sizeof(double))));
    if (sample->masked != NULL)
        REQUIRE_OK(pc_dataset_set_mask(share.dataset, share_of(&share, sample->masked, 1)));
    return share;
}
