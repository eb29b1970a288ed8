/* One value for each row of a table, from a column of that table or from a file of its own. */
#ifndef DRIVER_ROW_VALUES_H
#define DRIVER_ROW_VALUES_H

#include "input/table.h"

struct row_values {
    const char *option;
    enum column_kind kind;
    const char *source; /* COLUMN|FILE as the user gave it, or NULL */
    void *values;       /* for this rank's rows, in the kind's type; NULL without a source */

    struct side_column *side; /* within the table, or within `own_table` */
    struct table *own_table;
};

/* Finds the source. Comes before the table's features are chosen. */
void row_values_find(struct row_values *wanted, struct table *table);

/* Collective. Sets the values. Comes after the table is read. */
void row_values_collect(struct row_values *wanted, const struct table *table);

#endif
