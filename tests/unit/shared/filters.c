/* At every level the filters' bounds enclose the canonical distance, and are tight on easy data. */
#include "search/bytes.h"
#include "shared/levels.h"
#include "shared/terrain.h"

/* The queries are the last few references and some points that the frame has not seen. */
enum { REFERENCES = 70, FIRST_QUERY = 58, COUNT = 94, STRIDE = 96 };

struct trial {
    const pc_kernels *kernels;
    enum terrain terrain;
    struct sample sample;
    pc_frame frame;
    pc_points references;
    const double *rows;
};

static const double *point_of(const struct trial *trial, int64_t row)
{
    return trial->rows + row * trial->sample.dims;
}

/* Returns the limit that a search for this very pair would use. */
static float check_interval(const struct trial *trial, int64_t query, int64_t reference,
                            pc_interval bounds, double easy_width)
{
    const double reduced =
        pc_distance(&trial->references, point_of(trial, query), point_of(trial, reference));
    const double distance = reduced * trial->frame.reduced_scale;
    const float limit = pc_frame_limit(&trial->frame, reduced);
    /* Squares that a float cannot hold are rounded to 0, for which the limit allows. */
    EXPECT_MSG(bounds.lower <= distance + 1e-37 && distance <= bounds.upper &&
                   bounds.lower <= limit,
               "%.9g lies outside [%.9g, %.9g]", distance, bounds.lower, bounds.upper);
    if (trial->terrain == EASY || trial->terrain == TINY || trial->terrain == VAST)
        EXPECT_MSG(bounds.upper - bounds.lower <= easy_width * (distance + 4),
                   "[%g, %g] is too wide", bounds.lower, bounds.upper);
    return limit;
}

static void check_floats(pc_job *job, const struct trial *trial)
{
    const pc_frame *frame = &trial->frame;
    const int64_t length = pc_narrow_length(frame);
    float *narrowed = pc_alloc_zero(job, COUNT * length, sizeof *narrowed);
    float *panels = pc_alloc_zero(job, STRIDE * frame->norm.dims, sizeof *panels);
    float errors[COUNT];
    for (int64_t row = 0; row < COUNT; row++) {
        errors[row] = pc_narrow(frame, point_of(trial, row), narrowed + row * length);
        pc_float_panels_put(frame, panels, row, narrowed + row * length);
    }
    const int rows = frame->kernels->tile_rows;
    for (int top = FIRST_QUERY; top + rows <= COUNT; top += rows) {
        const float *queries[PC_MOST_TILE_ROWS];
        float tile[PC_MOST_TILE_ROWS][STRIDE];
        for (int row = 0; row < rows; row++)
            queries[row] = narrowed + (top + row) * length;
        frame->kernels->float_folds(&frame->norm, frame->box, queries, panels,
                                    STRIDE / frame->kernels->panel_width, tile[0], STRIDE);
        for (int i = 0; i < rows * REFERENCES; i++) {
            const float fold = tile[i % rows][i / rows];
            const float error = errors[top + i % rows];
            const float limit = check_interval(trial, top + i % rows, i / rows,
                                               pc_fold_interval(frame, fold, error), 2e-3);
            EXPECT(fold <= pc_fold_limit(frame, limit, error));
        }
    }
}

/* Without a limit every pair is sighted, and each is still sighted at a limit of its own distance.
 */
static void check_byte_query(pc_job *job, const struct trial *trial, const pc_byte_panels *panels,
                             int64_t query)
{
    const pc_frame *frame = &trial->frame;
    const int64_t width = frame->kernels->panel_width;
    const int place = (int)(query % frame->kernels->tile_rows);
    float *narrowed = pc_alloc_zero(job, pc_narrow_length(frame), sizeof *narrowed);
    int8_t *bytes = pc_alloc(job, panels->words, 4);
    const pc_rounding rounding =
        pc_round_query(frame, panels, point_of(trial, query), narrowed, bytes);
    pc_byte_query queries[PC_MOST_TILE_ROWS];
    for (int row = 0; row < PC_MOST_TILE_ROWS; row++)
        queries[row] = (pc_byte_query){bytes, rounding.step, -INFINITY};

    pc_sighting all[STRIDE];
    pc_sighting again[PC_MOST_TILE_ROWS];
    queries[place].limit = INFINITY;
    const int64_t panel_count = pc_divide_up(REFERENCES, width);
    EXPECT_EQ(panels->kernels->sight(queries, panels->panels, panel_count, panels->words, all),
              panel_count);
    EXPECT_EQ(all[panel_count - 1].lanes, (1 << REFERENCES % width) - 1);
    for (int64_t reference = 0; reference < REFERENCES; reference++) {
        const int64_t lane = reference % width;
        const pc_sighting *sighting = &all[reference / width];
        EXPECT(sighting->query == place && sighting->panel == reference / width);
        const float lower = sighting->values[lane] + rounding.base;
        const float spread = pc_byte_terms(frame, panels, reference - lane, PC_TERM_SPREAD)[lane];
        queries[place].limit =
            check_interval(trial, query, reference,
                           (pc_interval){lower, lower + (rounding.spread + spread)}, 0.08) -
            rounding.base;
        EXPECT(panels->kernels->sight(queries, pc_byte_panel(panels, reference - lane), 1,
                                      panels->words, again) == 1 &&
               again[0].lanes >> lane & 1);
    }
}

static void check_bytes(pc_job *job, const struct trial *trial)
{
    const pc_byte_panels panels = pc_byte_panels_build(job, &trial->frame, &trial->references);
    for (int64_t query = FIRST_QUERY; query < COUNT; query += 3)
        check_byte_query(job, trial, &panels, query);
}

static void run_trial(pc_job *job, void *argument)
{
    struct trial *trial = argument;
    const pc_points all = view_rows(job, &trial->sample, 0, COUNT, trial->kernels);
    trial->rows = pc_points_pack(job, &all, PC_F64);
    trial->references = view_rows(job, &trial->sample, 0, REFERENCES, trial->kernels);
    trial->frame = pc_frame_fit(job, &trial->references);
    check_floats(job, trial);
    if (pc_bytes_suit(&all.norm))
        check_bytes(job, trial);
}

static void bounds_enclose_the_distance(const struct team *team)
{
    const struct levels levels = levels_here();
    const int64_t dims[] = {1, 2, 5, 12, 13, 16, 31, 32, 67, 200};
    const pc_metric metrics[] = {PC_EUCLIDEAN, PC_MANHATTAN, PC_CHEBYSHEV};
    for (int number = 0; number < PC_LENGTH(dims) * TERRAINS * 6; number++) {
        struct trial trial = {.terrain = number / 6 % TERRAINS};
        trial.sample = terrain_sample(trial.terrain, (uint64_t)number, COUNT,
                                      dims[number / 6 / TERRAINS], number % 2);
        trial.sample.metric = metrics[number % 3];
        for (int level = 0; level < levels.count; level++) {
            describe_case("%s, case %d, terrain %d, %" PRId64 " axes", levels.names[level], number,
                          trial.terrain, trial.sample.dims);
            trial.kernels = &levels.kernels[level];
            RUN_JOB(team, run_trial, &trial);
        }
        free_test_memory();
    }
}

int main(void)
{
    const struct test tests[] = {TEST(bounds_enclose_the_distance, 1)};
    return run_tests("filters", tests, PC_LENGTH(tests));
}
