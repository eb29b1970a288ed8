#include "data/rows.h"

#include "data/directory.h"
#include "parallel/exchange.h"

void pc_demand_per_row(pc_job *job, const pc_description *data, const char *name, bool wanted,
                       const void *array)
{
    if (wanted && array == NULL && data->count > 0)
        pc_fail(job, PC_ERROR_ARGUMENT, "rank %d has rows but no %s, while another rank has them",
                job->rank, name);
}

void pc_demand_weighted_rows(pc_job *job, const pc_survey *survey)
{
    if (survey->weighted_count == 0)
        pc_fail(job, PC_ERROR_DATA, "%s needs at least one %s, but the dataset has none", job->call,
                survey->count == 0 ? "unmasked row" : "row of positive weight");
}

static void skip_masked(pc_job *job, pc_rows *rows, const uint8_t *masked)
{
    int32_t *places = pc_alloc(job, rows->count, sizeof *places);
    int64_t count = 0;
    for (int64_t place = 0; place < rows->count; place++) {
        places[count] = (int32_t)place;
        count += masked[place] == 0;
    }
    rows->places = places;
    rows->count = count;
}

static void survey_weights(pc_job *job, const pc_rows *rows, bool has_weights, pc_survey *survey)
{
    int64_t counts[] = {rows->count, rows->count};
    double extremes[] = {INFINITY, 0};
    for (int64_t row = 0; has_weights && row < rows->count; row++) {
        const double weight = pc_row_weight(rows, row);
        if (weight == 0) {
            counts[1]--;
            continue;
        }
        if (!(weight >= 1 / PC_LARGEST_WEIGHT && weight <= PC_LARGEST_WEIGHT))
            pc_fail(job, PC_ERROR_DATA,
                    "row %" PRId64 " (rank %d) has weight %g, which is not 0 or from %g to %g",
                    pc_row_place(rows, row), job->rank, weight, 1 / PC_LARGEST_WEIGHT,
                    PC_LARGEST_WEIGHT);
        extremes[0] = pc_lesser(extremes[0], weight);
        extremes[1] = pc_lesser(extremes[1], -weight);
    }
    pc_reduce(job, PC_SUM, counts, PC_LENGTH(counts));
    *survey = (pc_survey){.count = counts[0], .weighted_count = counts[1]};
    survey->lightest = survey->heaviest = 1;
    if (has_weights && survey->weighted_count > 0) {
        pc_reduce_reals(job, PC_MIN, extremes, PC_LENGTH(extremes));
        survey->lightest = extremes[0];
        survey->heaviest = -extremes[1];
    }
}

pc_rows pc_rows_open(pc_job *job, const pc_description *data, pc_survey *survey)
{
    pc_demand_per_row(job, data, "ids", data->has_ids, data->ids);
    pc_demand_per_row(job, data, "weights", data->has_weights, data->weights);
    pc_rows rows = {data->count, NULL, data->ids, data->first_row, data->weights};
    if (data->masked != NULL)
        skip_masked(job, &rows, data->masked);
    survey_weights(job, &rows, data->has_weights, survey);
    if (data->has_ids)
        pc_check_ids(job, &rows);
    return rows;
}

int64_t *pc_rows_ids(pc_job *job, const pc_rows *rows)
{
    int64_t *ids = pc_alloc(job, rows->count, sizeof *ids);
    for (int64_t row = 0; row < rows->count; row++)
        ids[row] = pc_row_id(rows, row);
    return ids;
}

double *pc_rows_weights(pc_job *job, const pc_rows *rows)
{
    double *weights = pc_alloc(job, rows->count, sizeof *weights);
    for (int64_t row = 0; row < rows->count; row++)
        weights[row] = pc_row_weight(rows, row);
    return weights;
}

pc_rows pc_rows_choose(pc_job *job, const pc_rows *rows, const int32_t *chosen, int64_t count)
{
    int32_t *places = pc_alloc(job, count, sizeof *places);
    for (int64_t row = 0; row < count; row++)
        places[row] = (int32_t)pc_row_place(rows, chosen[row]);
    pc_rows subset = *rows;
    subset.places = places;
    subset.count = count;
    return subset;
}

pc_rows pc_rows_of_positive_weight(pc_job *job, const pc_rows *rows)
{
    int32_t *places = pc_alloc(job, rows->count, sizeof *places);
    pc_rows subset = *rows;
    subset.places = places;
    subset.count = 0;
    for (int64_t row = 0; row < rows->count; row++) {
        places[subset.count] = (int32_t)pc_row_place(rows, row);
        subset.count += pc_row_weight(rows, row) > 0;
    }
    return subset;
}
