/* Matrix Market files. Ranks parse a share of the lines each, and send entries to their rows. */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "input/cells.h"
#include "input/lines.h"
#include "input/number.h"
#include "input/table.h"

struct market_layout {
    struct lines *lines;
    struct cells cells;
    bool is_symmetric;
    int64_t rows;
    int64_t stored; /* the number of entries in the file */
    int64_t data_start;
};

struct entry {
    int64_t row;
    int64_t column;
    double value;
};

struct entries {
    struct entry *items;
    int64_t count;
    int64_t capacity;
};

static void add_entry(struct entries *entries, struct entry entry)
{
    entries->items = reserve(entries->items, &entries->capacity, entries->count + 1, sizeof entry);
    entries->items[entries->count++] = entry;
}

/* Moves to the next line that is no comment, which must have `count` cells. */
static bool next_cells(struct market_layout *layout, int count)
{
    do {
        if (!lines_next(layout->lines))
            return false;
    } while (*layout->lines->text == '%');
    if (!cells_split(&layout->cells, layout->lines->text, SEPARATOR_SPACES) ||
        layout->cells.count != count)
        LINES_FAIL(layout->lines, "expected %d number%s", count, count == 1 ? "" : "s");
    return true;
}

static double number_in(const struct market_layout *layout, int cell)
{
    struct number number;
    if (!number_parse(layout->cells.texts[cell], &number) || number.mark == ',')
        LINES_FAIL(layout->lines, "'%.40s' is not a number", layout->cells.texts[cell]);
    return number.value;
}

static int64_t integer_in(const struct market_layout *layout, int cell, int64_t least, int64_t most)
{
    double value = number_in(layout, cell);
    if (!(value >= (double)least && value <= (double)most) || value != floor(value))
        LINES_FAIL(layout->lines, "'%.40s' is not a whole number from %" PRId64 " to %" PRId64,
                   layout->cells.texts[cell], least, most);
    return (int64_t)value;
}

static struct entries parse_entries(const struct table *table, struct market_layout *layout)
{
    struct entries entries = {0};
    lines_take_share(layout->lines, layout->data_start);
    while (next_cells(layout, table->is_sparse ? 3 : 1)) {
        struct entry entry = {.value = number_in(layout, table->is_sparse ? 2 : 0)};
        if (table->is_sparse) {
            entry.row = integer_in(layout, 0, 1, layout->rows) - 1;
            entry.column = integer_in(layout, 1, 1, table->columns) - 1;
        }
        add_entry(&entries, entry);
    }
    int64_t found = reduce_over_ranks(entries.count, MPI_SUM);
    if (found != layout->stored)
        fail("%s%s has %" PRId64 " entries, and declares %" PRId64, table->file->path,
             found < layout->stored ? " is truncated: it" : "", found, layout->stored);
    return entries;
}

/* Collective. An array lists its columns in turn; a symmetric one each from the diagonal down. */
static void place_array_entries(const struct market_layout *layout, struct entries *entries)
{
    int64_t column = 0;
    int64_t row = sum_over_lower_ranks(entries->count);
    for (int64_t i = 0; i < entries->count; i++) {
        while (row >= layout->rows) {
            column++;
            row -= layout->is_symmetric ? layout->rows - column : layout->rows;
        }
        entries->items[i].row = row++;
        entries->items[i].column = column;
    }
}

static void mirror_entries(struct entries *entries)
{
    int64_t stored = entries->count;
    for (int64_t i = 0; i < stored; i++) {
        struct entry entry = entries->items[i];
        if (entry.row != entry.column)
            add_entry(entries, (struct entry){entry.column, entry.row, entry.value});
    }
}

/* Collective. Replaces the entries by those of this rank's rows, which then count from 0. */
static void send_to_rows(const struct market_layout *layout, struct entries *entries)
{
    int *owners = allocate(entries->count, sizeof *owners);
    for (int64_t i = 0; i < entries->count; i++) {
        owners[i] = share_owner(layout->rows, entries->items[i].row);
        entries->items[i].row -= share_start(layout->rows, owners[i]);
    }
    struct entries own = {0};
    own.items = route(entries->items, owners, entries->count, sizeof *own.items, &own.count);
    release(owners);
    release(entries->items);
    *entries = own;
}

static void build_dense(struct table *table, const struct entries *entries)
{
    double *values = allocate(table->rows * table->columns, sizeof *values);
    for (int64_t i = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];
        values[entry->row * table->columns + entry->column] = entry->value;
    }
    table->values = values;
    table_pick_columns(table);
}

static void build_sparse(struct table *table, const struct entries *entries)
{
    /* Counts go in two places on, so that filling the rows leaves their offsets behind. */
    int64_t *offsets = allocate(table->rows + 2, sizeof *offsets);
    for (int64_t i = 0; i < entries->count; i++)
        offsets[entries->items[i].row + 2]++;
    for (int64_t row = 0; row < table->rows; row++)
        offsets[row + 2] += offsets[row + 1];

    double *values = allocate(entries->count, sizeof *values);
    table->entry_columns = allocate(entries->count, sizeof *table->entry_columns);
    for (int64_t i = 0; i < entries->count; i++) {
        int64_t place = offsets[entries->items[i].row + 1]++;
        table->entry_columns[place] = entries->items[i].column;
        values[place] = entries->items[i].value;
    }
    table->row_offsets = offsets;
    table->values = values;
}

static void market_read(struct table *table)
{
    struct market_layout *layout = table->layout;
    if (table->is_sparse && (table->side_count > 0 || table->feature_count != table->columns))
        fail_usage("%s is sparse, so no column of it can be chosen; name a file instead",
                   table->file->path);
    struct entries entries = parse_entries(table, layout);
    if (!table->is_sparse)
        place_array_entries(layout, &entries);
    if (layout->is_symmetric)
        mirror_entries(&entries);
    send_to_rows(layout, &entries);

    table->rows = share_length(layout->rows);
    if (table->is_sparse)
        build_sparse(table, &entries);
    else
        build_dense(table, &entries);
    release(entries.items);
}

/* Returns whether the word is the first of the two that are allowed. */
static bool is_first_of(const struct market_layout *layout, const char *word, const char *first,
                        const char *second)
{
    if (strcasecmp(word, first) != 0 && strcasecmp(word, second) != 0)
        LINES_FAIL(layout->lines, "the matrix is '%s', and must be %s or %s", word, first, second);
    return strcasecmp(word, first) == 0;
}

static void read_banner(struct table *table, struct market_layout *layout)
{
    char storage[16] = "";
    char field[16] = "";
    char symmetry[16] = "";
    if (sscanf(layout->lines->text, "%*s %*s %15s %15s %15s", storage, field, symmetry) != 3)
        LINES_FAIL(layout->lines, "%s", "the Matrix Market banner is incomplete");
    table->is_sparse = is_first_of(layout, storage, "coordinate", "array");
    is_first_of(layout, field, "real", "integer");
    layout->is_symmetric = is_first_of(layout, symmetry, "symmetric", "general");
}

static void read_sizes(struct table *table, struct market_layout *layout)
{
    if (!next_cells(layout, table->is_sparse ? 3 : 2))
        fail("%s is truncated before its sizes", table->file->path);
    layout->rows = integer_in(layout, 0, 1, INT_MAX);
    table->columns = integer_in(layout, 1, 1, INT_MAX);
    if (layout->is_symmetric && layout->rows != table->columns)
        LINES_FAIL(layout->lines, "%s", "a symmetric matrix must be square");
    layout->stored = layout->is_symmetric ? layout->rows * (layout->rows + 1) / 2
                                          : layout->rows * table->columns;
    if (table->is_sparse)
        layout->stored = integer_in(layout, 2, 0, layout->stored);
    layout->data_start = layout->lines->next;
}

bool market_open(struct table *table)
{
    static const char banner[] = "%%MatrixMarket";
    struct lines *lines = lines_open(table->file);
    if (!lines_next(lines) || strncasecmp(lines->text, banner, sizeof banner - 1) != 0)
        return false;
    struct market_layout *layout = allocate(1, sizeof *layout);
    layout->lines = lines;
    read_banner(table, layout);
    read_sizes(table, layout);
    table->layout = layout;
    table->read = market_read;
    return true;
}
