/* What a pc_result holds, and how a solve hands one to the host. */
#ifndef PC_DATA_RESULT_H
#define PC_DATA_RESULT_H

#include "data/rows.h"
#include "pclust/result.h"

/* A solve's own part of a result. Its readers tell it from another solve's by `kind`. */
typedef struct pc_details {
    const void *kind; /* the address of anything that belongs to the solve */
    void *data;
} pc_details;

/* All of its arrays are kept blocks. */
struct pc_result {
    pc_comm *comm;
    int64_t local_count;
    int64_t *labels;
    double *distances;
    int64_t clusters;
    int64_t *sizes;
    double *centers;
    pc_space space;
    int64_t iterations;
    pc_ending ending;
    pc_details details;
};

typedef void (*pc_solver)(pc_job *job, const pc_description *data, const void *argument,
                          pc_result *result);

/* Collective. Runs `solver` as the public call `call`, on a blank result. */
pc_status pc_solve(const pc_dataset *dataset, const char *call, pc_solver solver,
                   const void *argument, pc_result **result);

/* Collective. Sets the labels and sizes from a label, or -1, for each of `rows`. */
void pc_result_set_labels(pc_job *job, pc_result *result, const pc_rows *rows,
                          const int32_t *labels, int64_t clusters);

/* Sets the distances from a reduced distance for each of `rows`. It takes over that block. */
void pc_result_set_distances(pc_job *job, pc_result *result, const pc_rows *rows, double *reduced);

/* Attaches a kept copy of a solve's struct, and returns it. */
void *pc_result_set_details(pc_job *job, pc_result *result, const void *kind, const void *details,
                            size_t size);

/* That struct, or NULL if `result` is NULL or of another kind. */
const void *pc_result_details(const pc_result *result, const void *kind);

#endif
