#include "neighbors/output.h"

#include "neighbors/answers.h"

enum { TRIAL_QUERIES = 512, ROWS_PER_TASK = 2048 };

/* A neighbour within a radius is held twice: as it is found, and in the result. */
static const double bytes_per_neighbor = 32;

/* Counting more neighbours than this, only to refuse them, would keep the host waiting. */
static const double most_worth_counting = 1e9;

static const char kind = 0;

struct writer {
    pc_neighbor_table table;
    pc_metric metric;
    const pc_answers *answers;
    uint8_t *written; /* for each row, with k */
};

static void write_list(const struct writer *writer, int64_t place, pc_found found)
{
    int64_t *restrict ids = writer->table.ids + place;
    double *restrict distances = writer->table.distances + place;
    const pc_metric metric = writer->metric;
    for (int64_t i = 0; i < found.count; i++) {
        ids[i] = found.entries[i].id;
        distances[i] = pc_true_distance(metric, found.entries[i].key);
    }
}

static void write_row(void *context, int worker, int64_t row, pc_found found)
{
    (void)worker;
    const struct writer *writer = context;
    const int64_t k = writer->table.k;
    write_list(writer, row * k, found);
    for (int64_t place = row * k + found.count; place < (row + 1) * k; place++) {
        writer->table.ids[place] = -1;
        writer->table.distances[place] = INFINITY;
    }
    if (writer->written != NULL)
        writer->written[row] = 1;
}

static void expect_row(void *context, int64_t row)
{
    const pc_neighbor_table *table = &((const struct writer *)context)->table;
    for (int64_t i = 0; i < pc_min(table->k + 7, 32); i += 8) {
        const int64_t place = row * table->k + pc_min(i, table->k - 1);
        __builtin_prefetch(table->ids + place, 1);
        __builtin_prefetch(table->distances + place, 1);
    }
}

static _Noreturn void refuse(pc_job *job, const char *how_sure, double count, double bytes_each)
{
    pc_fail(job, PC_ERROR_MEMORY,
            "the queries of rank %d have %s%.0f neighbours, which need %.0f bytes, but %" PRId64
            " are left in its memory budget; ask for fewer, or use more nodes",
            job->rank, how_sure, count, count * bytes_each, pc_memory_left(job));
}

static void allocate_lists(pc_job *job, pc_neighbor_table *table, int64_t rows, int64_t each)
{
    const double count = (double)rows * (double)each;
    if (count > 1 << 16 && 16 * count > (double)pc_memory_left(job))
        refuse(job, "", count, 16);
    table->ids = pc_keep(job, pc_alloc(job, rows * each, sizeof(int64_t)));
    table->distances = pc_keep(job, pc_alloc(job, rows * each, sizeof(double)));
}

static void answer_with_k(pc_job *job, pc_inquiry *inquiry, struct writer *writer, int64_t rows)
{
    allocate_lists(job, &writer->table, rows, writer->table.k);
    /* No answer comes for a masked row, nor from another rank for one without neighbours. */
    if (job->ranks > 1 || inquiry->questions->points.rows.count < rows)
        writer->written = pc_alloc_zero(job, rows, 1);
    inquiry->expected = pc_min(writer->table.k, inquiry->references->total);
    inquiry->sink = (pc_sink){write_row, expect_row, writer};
    pc_answer(job, inquiry);
    for (int64_t row = 0; writer->written != NULL && row < rows; row++)
        if (!writer->written[row])
            write_row(writer, 0, row, (pc_found){NULL, 0});
}

static void add_count(void *context, int worker, int64_t row, pc_found found)
{
    (void)worker;
    (void)row;
    *(_Atomic int64_t *)context += found.count;
}

/* Collective. The neighbours of this rank's questions, scaled up from `sampled` of them. */
static double count_neighbors(pc_job *job, pc_inquiry inquiry, int64_t sampled)
{
    const int64_t count = inquiry.questions->points.rows.count;
    pc_questions sample = *inquiry.questions;
    sample.points = pc_points_sample(job, &sample.points, sampled, count);
    _Atomic int64_t total = 0;
    pc_answer(
        job,
        &(pc_inquiry){inquiry.references, &sample, false, {0, true}, 0, {add_count, NULL, &total}});
    pc_free(job, sample.points.rows.places);
    return (double)total * ((double)count / (double)pc_max(sample.points.rows.count, 1));
}

/* Collective. Returns about how many neighbours a question has, once it is known that they fit. */
static int64_t check_radius_fits(pc_job *job, const pc_inquiry *inquiry)
{
    const int64_t count = inquiry->questions->points.rows.count;
    const double most = (double)count * (double)inquiry->references->total;
    const bool is_small = most < 1 << 16;
    const double room = is_small ? INFINITY : (double)pc_memory_left(job) / bytes_per_neighbor;
    if (!pc_reduce_one(job, PC_MAX, most > room))
        return 64;
    double neighbors =
        count_neighbors(job, *inquiry, pc_min(pc_max(count / 64, 32), TRIAL_QUERIES));
    if (neighbors > pc_greater(2 * room, most_worth_counting))
        refuse(job, "about ", neighbors, bytes_per_neighbor);
    if (pc_reduce_one(job, PC_MAX, 4 * neighbors > room)) {
        neighbors = count_neighbors(job, *inquiry, count);
        if (neighbors > room)
            refuse(job, "", neighbors, bytes_per_neighbor);
    }
    return pc_reduce_one(job, PC_MAX, (int64_t)neighbors / pc_max(count, 1));
}

static void flatten_rows(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct writer *writer = context;
    for (int64_t row = first; row < end; row++) {
        __builtin_prefetch(writer->answers->rows[pc_min(row + 8, end - 1)].entries);
        write_list(writer, writer->table.offsets[row], writer->answers->rows[row]);
    }
}

static void answer_within_radius(pc_job *job, pc_inquiry *inquiry, struct writer *writer,
                                 int64_t rows)
{
    inquiry->expected = inquiry->request.count_only ? 0 : check_radius_fits(job, inquiry);
    pc_answers *answers = pc_answers_create(job, inquiry->request, rows);
    inquiry->sink = pc_answers_sink(answers);
    pc_answer(job, inquiry);

    int64_t *offsets = pc_keep(job, pc_alloc(job, rows + 1, sizeof *offsets));
    offsets[0] = 0;
    for (int64_t row = 0; row < rows; row++)
        offsets[row + 1] = offsets[row] + answers->rows[row].count;
    writer->table.offsets = offsets;
    if (inquiry->request.count_only)
        return;
    allocate_lists(job, &writer->table, offsets[rows], 1);
    writer->answers = answers;
    pc_parallel(job, NULL, rows, ROWS_PER_TASK * 16 / (16 + offsets[rows] / (rows + 1)),
                flatten_rows, writer);
}

void pc_answer_into(pc_job *job, pc_inquiry inquiry, pc_result *result)
{
    struct writer writer = {.table = {.k = inquiry.request.k,
                                      .method = inquiry.references->method,
                                      .of_references = inquiry.questions->exclude_self},
                            .metric = inquiry.questions->points.metric};
    if (inquiry.request.k > 0)
        answer_with_k(job, &inquiry, &writer, result->local_count);
    else
        answer_within_radius(job, &inquiry, &writer, result->local_count);
    pc_result_set_details(job, result, &kind, &writer.table, sizeof writer.table);
}

const pc_neighbor_table *pc_neighbor_table_of(const pc_result *result)
{
    return pc_result_details(result, &kind);
}

const int64_t *pc_result_neighbors(const pc_result *result)
{
    return pc_neighbor_table_of(result) ? pc_neighbor_table_of(result)->ids : NULL;
}

const double *pc_result_neighbor_distances(const pc_result *result)
{
    return pc_neighbor_table_of(result) ? pc_neighbor_table_of(result)->distances : NULL;
}

const int64_t *pc_result_neighbor_offsets(const pc_result *result)
{
    return pc_neighbor_table_of(result) ? pc_neighbor_table_of(result)->offsets : NULL;
}

pc_neighbors_method pc_result_neighbors_method(const pc_result *result)
{
    return pc_neighbor_table_of(result) ? pc_neighbor_table_of(result)->method : PC_NEIGHBORS_AUTO;
}
