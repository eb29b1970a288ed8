/* What one rank gets wrong, or runs out of, all ranks are told, and the handles stay usable. */
#include "data/matrix.h"
#include "support/sample.h"

#define EXPECT_BAD_ARGUMENT(call, words) EXPECT_ERROR(call, PC_ERROR_ARGUMENT, words)
#define EXPECT_BAD_DATA(call, words) EXPECT_ERROR(call, PC_ERROR_DATA, words)

static const double values[] = {1, 2, 3, 5, 8, 13};

static void bad_shapes(const struct team *team)
{
    pc_comm *comm = team->comm;
    const bool odd = team->rank == 1;
    pc_dataset *data = NULL;
    EXPECT_BAD_ARGUMENT(pc_dataset_wrap(comm, PC_F64, values, 3, 0, &data), "columns is 0");
    EXPECT_BAD_ARGUMENT(pc_dataset_wrap(comm, PC_F64, values, 3, INT64_MAX, &data), "at most");
    EXPECT_BAD_ARGUMENT(pc_dataset_wrap(comm, PC_F64, values, 3, 1 + odd, &data),
                        "disagree on the number of columns");
    EXPECT_BAD_ARGUMENT(pc_dataset_wrap(comm, odd ? PC_F32 : PC_F64, values, 3, 2, &data),
                        "disagree on the type");
    EXPECT_BAD_ARGUMENT(pc_dataset_wrap(comm, (pc_type)3, values, 3, 2, &data), "the type is 3");
    EXPECT_BAD_ARGUMENT(pc_dataset_wrap(comm, PC_F64, values, -odd, 2, &data), "-1 on rank 1");
    EXPECT_BAD_ARGUMENT(pc_dataset_wrap(comm, PC_F64, NULL, odd, 2, &data), "rank 1 has 1 rows");
    EXPECT_BAD_ARGUMENT(pc_dataset_wrap(comm, PC_F64, values, 3, 2, odd ? NULL : &data), "NULL");
    const void *columns[] = {values, odd ? NULL : values};
    EXPECT_BAD_ARGUMENT(pc_dataset_wrap_columns(comm, PC_F64, columns, 3, 2, &data), "NULL");
    EXPECT_BAD_ARGUMENT(odd ? pc_dataset_wrap_dense(comm, PC_DISTANCES, PC_F64, values, 1, &data)
                            : pc_dataset_wrap(comm, PC_F64, values, 3, 2, &data),
                        "points or a dense or sparse matrix");
    EXPECT(data == NULL);
}

static void bad_settings(const struct team *team)
{
    const bool odd = team->rank == 1;
    pc_dataset *data = NULL;
    pc_result *result = NULL;
    REQUIRE_OK(pc_dataset_wrap(team->comm, PC_F64, values, 3, 2, &data));
    EXPECT_BAD_ARGUMENT(pc_dataset_set_metric(data, (pc_metric)odd), "disagree on the metric");
    EXPECT_BAD_ARGUMENT(pc_dataset_set_periodic_box(data, odd ? NULL : values), "disagree");
    EXPECT_BAD_ARGUMENT(pc_dataset_set_periodic_box(data, (double[]){1, -1}), "entry 1");
    EXPECT_BAD_ARGUMENT(pc_dataset_set_scaling(data, NULL, (double[]){0, 1}), "entry 0");
    EXPECT_BAD_ARGUMENT(pc_dataset_set_scaling(data, (double[]){0, NAN}, NULL), "entry 1");
    EXPECT_BAD_ARGUMENT(pc_dataset_set_weights(data, odd ? NULL : values), "rank 1 has rows");
    EXPECT_BAD_ARGUMENT(pc_assign(data, values + odd, 2, &result), "disagree on the centres");
    EXPECT_BAD_ARGUMENT(pc_assign(data, values, 0, &result), "the number of centres is 0");
    EXPECT_BAD_DATA(pc_assign(data, (double[]){0, NAN}, 1, &result), "centre 0, column 1 is NaN");
    EXPECT_BAD_ARGUMENT(pc_result_assign(NULL, data, &result), "no centres");
    REQUIRE_OK(pc_dataset_set_periodic_box(data, values));
    EXPECT_BAD_ARGUMENT(pc_dataset_set_metric(data, PC_COSINE), "periodic box");

    int64_t ids[] = {team->rank, 10 + team->rank, 20};
    double weights[] = {1, 0, odd ? -1 : 1};
    REQUIRE_OK(pc_dataset_set_ids(data, ids));
    EXPECT_BAD_DATA(pc_assign(data, values, 2, &result), "more than one row has the id 20");
    ids[2] = odd ? -2 : 20 + team->rank;
    EXPECT_BAD_DATA(pc_assign(data, values, 2, &result), "row 2 (rank 1) has the negative id");
    ids[2] = 20 + team->rank;
    REQUIRE_OK(pc_dataset_set_weights(data, weights));
    EXPECT_BAD_DATA(pc_assign(data, values, 2, &result), "row 2 (rank 1) has weight -1");
    weights[0] = weights[2] = 0;
    EXPECT_BAD_DATA(pc_dataset_standardize(data), "row of positive weight");
    pc_dataset_destroy(data);
}

static void open_matrix(pc_job *job, void *dataset)
{
    pc_survey survey;
    pc_matrix_open(job, ((const pc_dataset *)dataset)->description, &survey);
}

static void bad_matrices(const struct team *team)
{
    static const struct {
        pc_matrix_kind kind;
        double value;
        int64_t column;
        int64_t end;
        const char *words;
    } faults[] = {{PC_DISTANCES, -1, 2, 3, "row 0 (rank 1), column 2 is a negative distance"},
                  {PC_DISTANCES, NAN, 2, 3, "column 2 is NaN"},
                  {PC_DISTANCES, 1e164, 2, 3, "column 2 is beyond"},
                  {PC_SIMILARITIES, INFINITY, 2, 3, "column 2 is infinitely similar"},
                  {PC_DISTANCES, 1, 3, 3, "column 3 is outside the matrix"},
                  {PC_DISTANCES, 1, 0, 3, "column 0 is given twice"},
                  {PC_DISTANCES, 1, 2, -1, "negative or decrease"}};
    const bool odd = team->rank == 1;
    for (int64_t i = 0; i < PC_LENGTH(faults); i++) {
        const double row[] = {1, 1, odd ? faults[i].value : 1};
        const int64_t columns[] = {0, 1, odd ? faults[i].column : 2};
        const int64_t offsets[] = {0, odd ? faults[i].end : 3};
        pc_dataset *data = NULL;
        REQUIRE_OK(pc_dataset_wrap_sparse(team->comm, faults[i].kind, PC_F64, offsets, columns, row,
                                          1, &data));
        EXPECT_BAD_DATA(pc_run(team->comm, "test", open_matrix, data), faults[i].words);
        EXPECT_BAD_ARGUMENT(pc_dataset_rebind(data, row, 1), "wrap it anew");
        pc_dataset_destroy(data);
        REQUIRE_OK(pc_dataset_wrap_dense(team->comm, faults[i].kind, PC_F64, row, 1, &data));
        if (faults[i].value != 1)
            EXPECT_BAD_DATA(pc_run(team->comm, "test", open_matrix, data), faults[i].words);
        EXPECT_BAD_ARGUMENT(pc_dataset_standardize(data), "a matrix has no metric");
        pc_dataset_destroy(data);
    }
}

struct handles {
    pc_comm *comm;
    pc_dataset *data;
    pc_result *clustering;
    pc_result *result;
    int64_t ids[3];
};

enum { CALLS = 13 };

/* Each call builds on those before it. */
static pc_status make_call(int call, const struct team *team, struct handles *made)
{
    const void *columns[] = {values, values + 3};
    double fetched[3];
    switch (call) {
    case 0:
        return pc_comm_create(team->mpi, &made->comm);
    case 1:
        return pc_dataset_wrap_columns(made->comm, PC_F64, columns, 3, 2, &made->data);
    case 2:
        return pc_dataset_set_ids(made->data, made->ids);
    case 3:
        return pc_dataset_set_weights(made->data, values);
    case 4:
        return pc_dataset_set_metric(made->data, PC_MANHATTAN);
    case 5:
        return pc_dataset_set_periodic_box(made->data, values);
    case 6:
        return pc_dataset_set_scaling(made->data, values, values);
    case 7:
        return pc_dataset_standardize(made->data);
    case 8:
        return pc_dataset_rebind_strided(made->data, values, 3, 16, 8);
    case 9:
        return pc_dataset_fetch(made->data, values, sizeof *values, made->ids, 3, fetched);
    case 10:
        return pc_assign(made->data, values, 2, &made->clustering);
    case 11:
        return pc_result_assign(made->clustering, made->data, &made->result);
    default:
        return pc_quality_compare(made->comm, made->ids, made->ids, 3, fetched, NULL, NULL);
    }
}

static void each_allocation_may_fail(const struct team *team)
{
    struct handles made = {.ids = {team->rank, 10 + team->rank, 20 + team->rank}};
    for (int call = 0; call < CALLS; call++) {
        const int64_t blocks = live_blocks();
        for (int64_t turn = 0;; turn++) {
            describe_case("call %d, allocation %" PRId64, call, turn);
            set_allocation_countdown(team->rank == 1 ? turn : -1);
            const pc_status status = make_call(call, team, &made);
            set_allocation_countdown(-1);
            if (status != PC_ERROR_MEMORY) {
                REQUIRE_OK(status);
                EXPECT(turn > 0);
                break;
            }
            EXPECT_ERROR(status, PC_ERROR_MEMORY, "rank 1 ran out of memory");
            EXPECT_EQ(live_blocks(), blocks);
        }
    }
    pc_result_destroy(made.result);
    pc_result_destroy(made.clustering);
    pc_dataset_destroy(made.data);
    pc_comm_destroy(made.comm);
}

int main(void)
{
    const struct test tests[] = {TEST(bad_shapes, 3), TEST(bad_settings, 3), TEST(bad_matrices, 3),
                                 TEST(each_allocation_may_fail, 3)};
    return run_tests("refusals", tests, PC_LENGTH(tests));
}
