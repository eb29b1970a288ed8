/* From the user's files and options to a pc_dataset. */
#ifndef DRIVER_INPUT_H
#define DRIVER_INPUT_H

#include "cli/options.h"
#include "input/row_values.h"

/* A command lists those that suit it. */
extern const struct setting_group table_settings;  /* --columns, --names, --header, ... */
extern const struct setting_group point_settings;  /* --metric, --periodic, --standardize */
extern const struct setting_group matrix_settings; /* --similarities, --distances */
extern const struct setting_group weight_settings; /* --weights */
extern const struct setting_group truth_settings;  /* --truth */

struct input {
    pc_dataset *dataset;
    const struct table *table; /* has the row counts, and the number of features */
    const int64_t *classes;    /* of this rank's rows, or NULL on all ranks */
    char *const *names;        /* the same */
};

/* Collective. Loads DATA with all that the options say of it, and the command's own `extras`. */
struct input input_load(pc_comm *comm, const char *path, struct row_values *extras,
                        int extra_count);

/* Collective. Loads more points, such as queries, with the features, metric, box and scaling of
 * `data`, and the command's own `extra` for their rows. */
struct input input_load_like(pc_comm *comm, const char *path, const struct input *data,
                             struct row_values *extra);

/* Collective. Returns all points of such a file on every rank, as *count packed rows. */
const double *input_load_replicated(const char *path, const struct input *data, int64_t *count);

#endif
