/* Columns as the user names them: by their header, or by their number from 1. */
#ifndef DRIVER_COLUMNS_H
#define DRIVER_COLUMNS_H

#include "input/table.h"

enum { NO_COLUMN = -1 };

/* Returns the column with that name, or else with that number, or NO_COLUMN. */
int64_t column_find(const struct table *table, const char *text);

/* The same, but fails for want of one. `option` is the one that `text` was given to. */
int64_t column_require(const struct table *table, const char *option, const char *text);

/* Returns what would help someone whose `text` found no column, starting with "; ". */
const char *column_advice(const struct table *table, const char *text);

/* Returns "column 3 (width)", and what the user would type for it. */
const char *column_label(const struct table *table, int64_t column);
const char *column_argument(const struct table *table, int64_t column);

/* Sets the features to the `chosen` columns in that order, or to all, less the `ignored` and the
 * side columns. Each list is NULL, or has names, numbers and ranges between commas. */
void columns_choose(struct table *table, const char *chosen, const char *ignored);

/* Sets the features to those of `model`: by name if both have headers, else by place. */
void columns_match(struct table *table, const struct table *model);

#endif
