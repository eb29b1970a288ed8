/* Every layout and setting of a dataset, seen through pc_assign and pc_dataset_fetch. */
#include "data/matrix.h"
#include "support/sample.h"

enum { COUNT = 150, MOST_DIMS = 19, CENTERS = 9 };
enum layout { PACKED, PADDED, UNALIGNED, BACKWARDS, COLUMN_MAJOR, COLUMNS, LAYOUTS };

struct placed {
    char *first;
    int64_t row_stride;
    int64_t column_stride;
    const void *columns[MOST_DIMS];
};

static struct placed place_rows(const struct share *share, enum layout layout, pc_type type)
{
    const int64_t dims = share->sample->dims;
    const int64_t size = pc_type_size(type);
    const int64_t gaps[LAYOUTS] = {[PADDED] = 16, [UNALIGNED] = 3};
    struct placed placed = {test_alloc(share->count + 1, (size_t)(dims * size + 16)),
                            dims * size + gaps[layout],
                            size,
                            {NULL}};
    placed.first += layout == UNALIGNED;
    if (layout == BACKWARDS) {
        placed.first += share->count * placed.row_stride;
        placed.row_stride *= -1;
    } else if (layout >= COLUMN_MAJOR) {
        placed.row_stride = size;
        placed.column_stride = share->count * size;
    }
    for (int64_t axis = 0; axis < dims; axis++) {
        char *column = placed.first + axis * placed.column_stride;
        placed.columns[axis] = column;
        for (int64_t i = 0; i < share->count; i++) {
            const double wide = row_of(share->sample, share->rows[i])[axis];
            const float narrow = (float)wide;
            memcpy(column + i * placed.row_stride, type == PC_F32 ? (const void *)&narrow : &wide,
                   (size_t)size);
        }
    }
    return placed;
}

/* `seen` holds the points, and `centers` the centres, as the settings should make them look. */
static void check_labels(const struct share *share, const pc_result *result,
                         const struct sample *seen, const double *centers)
{
    const int64_t *labels = whole_of(share, pc_result_labels(result), sizeof *labels);
    const double *distances = whole_of(share, pc_result_distances(result), sizeof *distances);
    int64_t sizes[CENTERS] = {0};
    for (int64_t row = 0; row < seen->count; row++) {
        if (seen->masked != NULL && seen->masked[row]) {
            EXPECT(labels[row] == -1 && isnan(distances[row]));
            continue;
        }
        pc_entry best = {INFINITY, -1};
        for (int64_t j = 0; j < CENTERS; j++) {
            const pc_entry next = {
                plain_distance(seen, row_of(seen, row), centers + j * seen->dims), j};
            best = pc_before(next, best) ? next : best;
        }
        EXPECT_EQ(labels[row], best.id);
        EXPECT_NEAR(distances[row], best.key, 1e-11);
        sizes[best.id]++;
    }
    EXPECT(memcmp(sizes, pc_result_sizes(result), sizeof sizes) == 0);
}

static void check_assignment(const struct share *share, const struct sample *seen)
{
    pc_result *result = NULL;
    REQUIRE_OK(pc_assign(share->dataset, share->sample->values, CENTERS, &result));
    check_labels(share, result, seen, seen->values);
    for (int64_t i = 0; i < CENTERS * seen->dims; i++)
        EXPECT(pc_result_centers(result)[i] == share->sample->values[i]);
    pc_result_destroy(result);
}

static void rewrap(struct share *share, enum layout layout, pc_type type)
{
    const struct placed at = place_rows(share, layout, type);
    pc_comm *comm = share->team->comm;
    const int64_t dims = share->sample->dims;
    pc_dataset_destroy(share->dataset);
    REQUIRE_OK(layout == COLUMNS
                   ? pc_dataset_wrap_columns(comm, type, share->count ? at.columns : NULL,
                                             share->count, dims, &share->dataset)
                   : pc_dataset_wrap_strided(comm, type, at.first, share->count, dims,
                                             at.row_stride, at.column_stride, &share->dataset));
}

/* The ranks hold their rows in different layouts. */
static void every_layout_reads_alike(const struct team *team)
{
    for (int number = 0; number < 5 * 2 * LAYOUTS; number++) {
        describe_case("case %d", number);
        struct sample sample = blob_sample((uint64_t)number, COUNT, number % 7 * 3 + 1, 4, 0.5);
        round_to_floats(&sample);
        sample.metric = sample.dims > 1 ? number % 5 : PC_EUCLIDEAN;
        struct share share = deal(team, &sample, DEAL_UNEVENLY);
        rewrap(&share, (number / 2 + team->rank) % LAYOUTS, number % 2 ? PC_F32 : PC_F64);
        REQUIRE_OK(pc_dataset_set_metric(share.dataset, sample.metric));
        check_assignment(&share, &sample);
        pc_dataset_destroy(share.dataset);
    }
}

/* For the three columns of a masked_sample. */
static struct sample scaled(const struct sample *sample, const double offsets[3],
                            const double scales[3])
{
    struct sample seen = *sample;
    seen.values = test_alloc(sample->count * sample->dims, sizeof(double));
    double *box = test_alloc(sample->dims, sizeof *box);
    for (int64_t axis = 0; axis < 3; axis++) {
        for (int64_t row = 0; row < sample->count; row++)
            row_of(&seen, row)[axis] = (row_of(sample, row)[axis] - offsets[axis]) / scales[axis];
        box[axis] = sample->box ? sample->box[axis] / scales[axis] : 0;
    }
    seen.box = box;
    return seen;
}

static struct sample masked_sample(void)
{
    struct sample sample = blob_sample(1, COUNT, 3, 5, 4);
    uint8_t *masked = test_alloc(COUNT, 1);
    for (int64_t row = CENTERS; row < COUNT; row += 7) {
        masked[row] = 200;
        row_of(&sample, row)[1] = NAN;
    }
    sample.masked = masked;
    return sample;
}

static void settings_combine_and_outlive_the_dataset(const struct team *team)
{
    const double offsets[] = {100, -3, 0};
    const double scales[] = {0.3, 7, 2};
    struct sample sample = masked_sample();
    sample.box = (const double[]){2.5, 0, 1.25};
    sample.metric = PC_MANHATTAN;
    struct share share = deal(team, &sample, DEAL_SHUFFLED);
    check_assignment(&share, &sample);
    REQUIRE_OK(pc_dataset_set_scaling(share.dataset, offsets, scales));
    const struct sample seen = scaled(&sample, offsets, scales);
    check_assignment(&share, &seen);

    pc_result *clustering = NULL;
    pc_result *result = NULL;
    REQUIRE_OK(pc_assign(share.dataset, sample.values, CENTERS, &clustering));
    rewrap(&share, COLUMNS, PC_F64);
    REQUIRE_OK(pc_dataset_set_mask(share.dataset, share_of(&share, sample.masked, 1)));
    REQUIRE_OK(pc_result_assign(clustering, share.dataset, &result));
    pc_result_destroy(clustering);
    pc_dataset_destroy(share.dataset);
    check_labels(&share, result, &seen, seen.values);
    pc_result_destroy(result);
}

static void standardizing_uses_weighted_moments(const struct team *team)
{
    struct sample sample = masked_sample();
    double *weights = grid_sample(2, COUNT, 1, 4).values;
    sample.weights = weights;
    long double sums[3] = {0};
    for (int64_t row = 0; row < COUNT; row++) {
        const long double value = row_of(&sample, row)[0];
        for (int power = 0; power < 3 && !sample.masked[row]; power++)
            sums[power] += weights[row] * powl(value, power);
        row_of(&sample, row)[2] = 0.1;
    }
    const struct share share = deal(team, &sample, DEAL_SHUFFLED);
    double offsets[3];
    double scales[3];
    for (int round = 0; round < 2; round++) {
        REQUIRE_OK(pc_dataset_standardize(share.dataset));
        pc_dataset_scaling(share.dataset, offsets, scales);
        const long double mean = sums[1] / sums[0];
        EXPECT_NEAR(offsets[0], (double)mean, 1e-14);
        EXPECT_NEAR(scales[0], (double)sqrtl(sums[2] / sums[0] - mean * mean), 1e-14);
        EXPECT(offsets[2] == 0.1 && scales[2] == 1);
    }
    const struct sample seen = scaled(&sample, offsets, scales);
    check_assignment(&share, &seen);
    pc_dataset_destroy(share.dataset);
}

static void rebinding_keeps_the_settings(const struct team *team)
{
    struct sample sample = blob_sample(3, COUNT, 2, 5, 1);
    sample.metric = PC_CHEBYSHEV;
    sample.box = (const double[]){0, 3};
    pc_dataset *dataset = deal(team, &sample, DEAL_EVENLY).dataset;
    const enum layout layouts[] = {PACKED, COLUMNS, UNALIGNED, UNALIGNED};
    for (int i = 0; i < PC_LENGTH(layouts); i++) {
        struct share moved = deal(team, &sample, (enum dealing)((i + 1) % 3));
        pc_dataset_destroy(moved.dataset);
        moved.dataset = dataset;
        const struct placed at = place_rows(&moved, layouts[i], PC_F64);
        if (i == 1)
            REQUIRE_OK(pc_dataset_rebind_columns(dataset, at.columns, moved.count));
        else if (i == 2)
            REQUIRE_OK(pc_dataset_rebind_strided(dataset, at.first, moved.count, at.row_stride, 8));
        else
            REQUIRE_OK(pc_dataset_rebind(dataset, at.first, moved.count));
        EXPECT_ERROR(pc_dataset_rebind(dataset, NULL, 5), PC_ERROR_ARGUMENT, "");
        check_assignment(&moved, &sample);
    }
    pc_dataset_destroy(dataset);
}

static void fetching_finds_rows_by_id(const struct team *team)
{
    const struct sample sample = masked_sample();
    const struct share share = deal(team, &sample, DEAL_UNEVENLY);
    const size_t size = 3 * sizeof(double);
    const double *payload = share_of(&share, sample.values, size);
    const int64_t rows[] = {COUNT - 2, -1, 0, 40 + team->rank, 0};
    const int64_t count = team->rank == 1 ? 0 : PC_LENGTH(rows);
    team->comm->chunk_bytes = 100;
    for (int shift = 0; shift <= 55; shift += 55) {
        int64_t *ids = test_alloc(share.count, sizeof *ids);
        int64_t wanted[PC_LENGTH(rows)];
        double fetched[PC_LENGTH(rows)][3] = {{0}};
        for (int64_t i = 0; i < share.count; i++)
            ids[i] = sample.masked[share.rows[i]] ? -5 : share.rows[i] << shift;
        for (int64_t i = 0; i < PC_LENGTH(rows); i++)
            wanted[i] = rows[i] < 0 ? -1 : rows[i] << shift;
        REQUIRE_OK(pc_dataset_set_ids(share.dataset, shift ? ids : NULL));
        REQUIRE_OK(pc_dataset_fetch(share.dataset, payload, size, wanted, count, fetched));
        for (int64_t i = 0; i < 3 * count; i++)
            EXPECT(fetched[i / 3][i % 3] ==
                   (rows[i / 3] < 0 ? 0 : row_of(&sample, rows[i / 3])[i % 3]));
        wanted[0] = (int64_t)CENTERS << shift;
        EXPECT_ERROR(pc_dataset_fetch(share.dataset, payload, size, wanted, count, fetched),
                     PC_ERROR_ARGUMENT, "no unmasked row has the id");
    }
    pc_dataset_destroy(share.dataset);
}

/* Row 2 is masked, so later rows and columns move up by one. */
static void check_matrix(pc_job *job, void *argument)
{
    const struct share *share = argument;
    const struct sample *sample = share->sample;
    pc_survey survey;
    const pc_matrix matrix = pc_matrix_open(job, share->dataset->description, &survey);
    EXPECT_EQ(matrix.size, sample->count - 1);
    pc_entry *scratch = pc_alloc(job, matrix.size, sizeof *scratch);
    for (int64_t row = 0; row < matrix.rows.count; row++) {
        const int64_t id = pc_row_id(&matrix.rows, row);
        int64_t count = 0;
        int64_t next = 0;
        const pc_entry *entries = pc_matrix_row(&matrix, row, scratch, &count);
        for (int64_t column = 0; column < matrix.size; column++) {
            const int64_t other = column + (column >= 2);
            const double cost = other == id ? INFINITY : -row_of(sample, id)[other];
            EXPECT_NEAR(pc_matrix_cost(&matrix, row, column), cost, 0);
            if (cost < INFINITY)
                EXPECT(next < count && entries[next].id == column && entries[next].key == cost);
            next += cost < INFINITY;
        }
        EXPECT_EQ(count, next);
    }
}

static void matrices_skip_the_diagonal_and_masked_rows(const struct team *team)
{
    enum { SIZE = 20 };
    struct sample sample = grid_sample(4, SIZE, SIZE, 5);
    for (int i = 0; i < SIZE * SIZE; i++) {
        const bool unread = i / SIZE == i % SIZE || i / SIZE == 2 || i % SIZE == 2;
        sample.values[i] = unread ? NAN : log2(sample.values[i]) - 1;
    }
    round_to_floats(&sample);
    sample.kind = PC_SIMILARITIES;
    sample.masked = (const uint8_t[SIZE]){[2] = 1};
    for (int variant = 0; variant < 4; variant++) {
        sample.sparse = variant & 1;
        sample.as_floats = variant & 2;
        struct share share = deal(team, &sample, DEAL_UNEVENLY);
        RUN_JOB(team, check_matrix, &share);
        pc_dataset_destroy(share.dataset);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(every_layout_reads_alike, 3),
                                 TEST(settings_combine_and_outlive_the_dataset, 3),
                                 TEST(standardizing_uses_weighted_moments, 3),
                                 TEST(rebinding_keeps_the_settings, 3),
                                 TEST(fetching_finds_rows_by_id, 3),
                                 TEST(matrices_skip_the_diagonal_and_masked_rows, 3)};
    return run_tests("datasets", tests, PC_LENGTH(tests));
}
