/* A small host, valid as C and as C++. Each rank brings one tight group and prints its labels. */
#include <inttypes.h>
#include <pclust.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    const double x = 100.0 * rank;
    const double rows[3][2] = {{x, 0.0}, {x + 1.0, 0.5}, {x + 2.5, 0.0}};
    pc_affinity_options options = pc_affinity_defaults();
    options.preference = -50.0;

    pc_comm *comm = NULL;
    pc_dataset *points = NULL;
    pc_result *result = NULL;
    pc_status status = pc_comm_create(MPI_COMM_WORLD, &comm);
    if (status == PC_OK)
        status = pc_dataset_wrap(comm, PC_F64, rows, 3, 2, &points);
    if (status == PC_OK)
        status = pc_affinity_solve(points, &options, &result);

    if (status == PC_OK) {
        const int64_t *labels = pc_result_labels(result);
        printf("rank %d: %" PRId64 " %" PRId64 " %" PRId64 " of %" PRId64 "\n", rank, labels[0],
               labels[1], labels[2], pc_result_clusters(result));
    } else {
        (void)fprintf(stderr, "%s\n", pc_last_error());
    }

    pc_result_destroy(result);
    pc_dataset_destroy(points);
    pc_comm_destroy(comm);
    MPI_Finalize();
    return status == PC_OK ? 0 : 1;
}
