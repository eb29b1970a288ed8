#include "input/row_values.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "input/columns.h"

static void open_own_table(struct row_values *wanted)
{
    struct table *own = table_open(wanted->source, TABLE_COLUMN, (struct text_hints){0});
    if (own->columns - own->starts_with_names != 1)
        fail("--%s: %s has %" PRId64 " columns, and must have one", wanted->option, wanted->source,
             own->columns);
    wanted->own_table = own;
    wanted->side = table_add_side(own, own->columns - 1, wanted->kind);
}

void row_values_find(struct row_values *wanted, struct table *table)
{
    if (!wanted->source)
        return;
    int64_t column = column_find(table, wanted->source);
    if (column != NO_COLUMN)
        wanted->side = table_add_side(table, column, wanted->kind);
    else if (access(wanted->source, F_OK) == 0)
        open_own_table(wanted);
    else
        fail_usage("--%s: '%s' is neither a file nor a column of %s%s", wanted->option,
                   wanted->source, table->file->path, column_advice(table, wanted->source));
}

static int64_t key_of(const struct side_column *side, int64_t row)
{
    return side->kind == COLUMN_NAMES ? class_of_text(side->values[row].name)
                                      : side->values[row].class;
}

/* Collective. A column of text has a header if it is one row too long, and its first is unique. */
static bool has_hidden_header(const struct table *own, int64_t expected_rows)
{
    if (!own->may_hide_header || own->total_rows != expected_rows + 1)
        return false;
    bool has_first = own->first_row == 0 && own->rows > 0;
    int64_t first = reduce_over_ranks(has_first ? key_of(own->sides, 0) : 0, MPI_MAX);
    int64_t matches = 0;
    for (int64_t row = 0; row < own->rows; row++)
        matches += key_of(own->sides, row) == first;
    return reduce_over_ranks(matches, MPI_SUM) == 1;
}

/* Collective. Names travel padded to the length of the longest. */
static char **redistribute_names(const union cell_value *names, int64_t count, int64_t wanted)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t length = (int64_t)strlen(names[i].name);
        longest = length > longest ? length : longest;
    }
    size_t width = (size_t)reduce_over_ranks(longest, MPI_MAX) + 1;
    char *padded = allocate(count, width);
    for (int64_t i = 0; i < count; i++)
        memcpy(padded + i * width, names[i].name, strlen(names[i].name));

    char *received = redistribute(padded, count, wanted, width);
    release(padded);
    char **own = allocate(wanted, sizeof *own);
    for (int64_t i = 0; i < wanted; i++)
        own[i] = received + i * width;
    return own;
}

static void *read_own_table(const struct row_values *wanted, const struct table *table)
{
    struct table *own = wanted->own_table;
    table_read(own);
    bool has_header = has_hidden_header(own, table->total_rows);
    if (own->total_rows - has_header != table->total_rows)
        fail("--%s: %s has %" PRId64 " rows, and %s has %" PRId64, wanted->option, wanted->source,
             own->total_rows, table->file->path, table->total_rows);

    int64_t skipped = has_header && own->first_row == 0 && own->rows > 0;
    const union cell_value *values = wanted->side->values + skipped;
    if (wanted->kind == COLUMN_NAMES)
        return redistribute_names(values, own->rows - skipped, table->rows);
    return redistribute(values, own->rows - skipped, table->rows, sizeof *values);
}

void row_values_collect(struct row_values *wanted, const struct table *table)
{
    if (wanted->own_table)
        wanted->values = read_own_table(wanted, table);
    else if (wanted->side)
        wanted->values = wanted->side->values;
}
