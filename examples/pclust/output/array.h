#ifndef DRIVER_ARRAY_H
#define DRIVER_ARRAY_H

#include <stdbool.h>
#include <stdint.h>

struct array {
    const char *name;        /* of the file, without its suffix */
    const int64_t *integers; /* packed rows: set this or `reals` */
    const double *reals;
    int64_t rows;           /* on this rank */
    int64_t columns;        /* 0 for an array of one dimension */
    bool replicated;        /* rank 0 has all the rows, and the other ranks' are ignored */
    char *const *row_names; /* for a first column in CSV, or NULL */
};

/* Collective. Writes the ranks' rows, in rank order, to the --out folder if there is one. */
void array_write(const struct array *array);

#endif
