/* A file of rows and columns, in any format, of which each rank reads a run of rows.
 *
 * The caller opens it, says which columns it wants, and reads. */
#ifndef DRIVER_TABLE_H
#define DRIVER_TABLE_H

#include <pclust.h>

#include "base/file.h"

enum table_use {
    TABLE_POINTS,
    TABLE_MATRIX, /* may hold infinities, and names for its rows */
    TABLE_COLUMN  /* one value for each row of another table */
};

enum column_kind {
    COLUMN_NUMBERS, /* double */
    COLUMN_CLASSES, /* int64_t, not negative, and equal for equal cells */
    COLUMN_NAMES    /* char * */
};

union cell_value {
    double number;
    int64_t class;
    char *name;
};

/* A column that is read beside the features. */
struct side_column {
    int64_t column;
    enum column_kind kind;
    union cell_value *values;
};

enum header_hint { HEADER_AUTO, HEADER_YES, HEADER_NO };

/* What the user has said of delimited text; zero where it is to be worked out. */
struct text_hints {
    enum header_hint header;
    char separator;
    bool decimal_comma;
};

enum { MOST_SIDE_COLUMNS = 8 };

struct table {
    /* Known once it is open. */
    const struct file *file;
    enum table_use use;
    struct text_hints hints;
    int64_t columns;
    char **header;          /* the columns' names, up to a NULL; or NULL */
    bool starts_with_names; /* the first column evidently names the rows */
    bool may_hide_header;   /* it is all text, so a header would look like a row */
    bool is_sparse;
    void (*read)(struct table *table);
    void *layout; /* the format's own */

    /* Set by the caller. */
    int64_t *features;
    int64_t feature_count;
    struct side_column sides[MOST_SIDE_COLUMNS];
    int side_count;

    /* Known once it is read. */
    int64_t rows; /* on this rank */
    int64_t first_row;
    int64_t total_rows;
    pc_type type;
    void *values;           /* rows x feature_count, or the entries of a sparse matrix */
    int64_t *row_offsets;   /* if sparse */
    int64_t *entry_columns; /* if sparse */
};

struct table *table_open(const char *path, enum table_use use, struct text_hints hints);
struct side_column *table_add_side(struct table *table, int64_t column, enum column_kind kind);

/* Collective. */
void table_read(struct table *table);

/* Returns values[index], whatever its type. */
double table_value(const struct table *table, int64_t index);

/* For the formats. Each opens the table, and returns false if the file is not its kind. */
bool npy_open(struct table *table);
bool market_open(struct table *table);
void text_open(struct table *table);

/* For a format that has put all columns into `values`: keeps the features, and fills the sides. */
void table_pick_columns(struct table *table);

int64_t class_of_number(double number);
int64_t class_of_text(const char *text);

#endif
