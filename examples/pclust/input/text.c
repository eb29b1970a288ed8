/* The rows of delimited text. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "input/columns.h"
#include "input/number.h"
#include "input/text_layout.h"

#define NOWHERE INT64_MAX

struct reader {
    struct table *table;
    const struct text_layout *layout;
    struct lines *lines;
    struct cells cells;
    int64_t value_capacity;
    int64_t side_capacities[MOST_SIDE_COLUMNS];

    /* The offsets of the first lines with these marks in a number, or NOWHERE. */
    int64_t first_point;
    int64_t first_comma;
    bool has_sure_decimal_comma;
};

static const char *advice_for_first_row(const struct reader *reader)
{
    if (reader->lines->start != reader->layout->doubtful_start)
        return "";
    if (reader->table->use == TABLE_COLUMN)
        return "; if this line is no row, start it with #";
    return "; if this line is a header, say --header yes, and if a title, start it with #";
}

static _Noreturn void reject_cell(const struct reader *reader, int64_t column, const char *fault)
{
    const char *text = reader->cells.texts[column];
    const char *label = column_label(reader->table, column);
    if (*text == '\0')
        LINES_FAIL(reader->lines, "%s is empty", label);
    LINES_FAIL(reader->lines, "'%.40s' in %s %s%s", text, label, fault,
               advice_for_first_row(reader));
}

static _Noreturn void reject_feature(const struct reader *reader, int64_t column)
{
    const char *text = reader->cells.texts[column];
    if (strchr(text, ' ') && text[strspn(text, "0123456789.,+-eE ")] == '\0')
        reject_cell(reader, column,
                    "is not a number; if spaces divide cells, say --separator space");
    if (*text == '\0' || !sample_has_text_in(&reader->layout->sample, column))
        reject_cell(reader, column, "is not a number");
    const char *argument = column_argument(reader->table, column);
    LINES_FAIL(reader->lines,
               "%s holds text, such as '%.40s'; leave it out with --ignore %s, or use it with "
               "--truth %s or --names %s",
               column_label(reader->table, column), text, argument, argument, argument);
}

static void note_mark(struct reader *reader, const struct number *number)
{
    if (number->mark == '.' && reader->first_point == NOWHERE)
        reader->first_point = reader->lines->start;
    if (number->mark == ',' && reader->first_comma == NOWHERE)
        reader->first_comma = reader->lines->start;
    if (number->mark == ',' && !number->may_be_grouped)
        reader->has_sure_decimal_comma = true;
}

static double read_number(struct reader *reader, int64_t column, bool is_feature)
{
    struct number number;
    if (!number_parse(reader->cells.texts[column], &number)) {
        if (is_feature)
            reject_feature(reader, column);
        reject_cell(reader, column, "is not a number");
    }
    note_mark(reader, &number);
    /* A matrix's diagonal may hold anything, so its values are left to the library. */
    if (is_feature ? reader->table->use == TABLE_POINTS && !isfinite(number.value)
                   : isnan(number.value))
        reject_cell(reader, column, "is not a finite number");
    return number.value;
}

static union cell_value read_side(struct reader *reader, const struct side_column *side)
{
    const char *text = reader->cells.texts[side->column];
    if (side->kind == COLUMN_NAMES)
        return (union cell_value){.name = text_copy(text)};
    if (side->kind == COLUMN_NUMBERS)
        return (union cell_value){.number = read_number(reader, side->column, false)};

    struct number number;
    bool is_number = number_parse(text, &number) && isfinite(number.value);
    if (*text == '\0')
        reject_cell(reader, side->column, "is no class");
    return (union cell_value){.class =
                                  is_number ? class_of_number(number.value) : class_of_text(text)};
}

static void make_room(struct reader *reader, int64_t rows)
{
    struct table *table = reader->table;
    table->values = reserve(table->values, &reader->value_capacity, rows * table->feature_count,
                            sizeof(double));
    for (int i = 0; i < table->side_count; i++)
        table->sides[i].values = reserve(table->sides[i].values, &reader->side_capacities[i], rows,
                                         sizeof(union cell_value));
}

static bool has_row_width(const struct reader *reader)
{
    int64_t columns = reader->table->columns;
    return reader->cells.count >= columns && reader->cells.filled <= columns;
}

/* A spreadsheet's last row of sums would pass for a far outlier. */
static void check_for_totals(const struct reader *reader)
{
    const char *name = reader->cells.texts[0];
    if (reader->lines->next == reader->table->file->size && reader->table->use == TABLE_POINTS &&
        (strcasecmp(name, "total") == 0 || strcasecmp(name, "totals") == 0))
        LINES_FAIL(reader->lines, "'%s' may sum the rows above it; delete the line, or rename it",
                   name);
}

static void read_row(struct reader *reader)
{
    struct table *table = reader->table;
    if (!has_row_width(reader)) {
        int64_t count = reader->cells.filled;
        LINES_FAIL(reader->lines, "%" PRId64 " cell%s, where other lines have %" PRId64 "%s", count,
                   count == 1 ? "" : "s", table->columns, advice_for_first_row(reader));
    }
    check_for_totals(reader);
    make_room(reader, table->rows + 1);
    double *row = (double *)table->values + table->rows * table->feature_count;
    for (int64_t i = 0; i < table->feature_count; i++)
        row[i] = read_number(reader, table->features[i], true);
    for (int i = 0; i < table->side_count; i++)
        table->sides[i].values[table->rows] = read_side(reader, &table->sides[i]);
    table->rows++;
}

/* Where rows start with text, a row such as #ff0000,1,2 must not be lost as a comment. */
static void check_comment(const struct reader *reader)
{
    if (sample_has_text_in(&reader->layout->sample, 0) && has_row_width(reader) &&
        reader->table->feature_count > 0 &&
        numbers_among(&reader->cells) >= reader->table->feature_count)
        LINES_FAIL(reader->lines,
                   "'%.40s' may start a comment or a row; quote it, or delete the line",
                   reader->cells.texts[0]);
}

static void read_line(struct reader *reader)
{
    char *line = reader->lines->text;
    bool is_row = !is_comment(line);
    bool is_sound = cells_split(&reader->cells, line, reader->layout->sample.separator);
    if (!is_row && is_sound)
        check_comment(reader);
    else if (is_row && !is_sound)
        LINES_FAIL(reader->lines, "%s", "a quote is misplaced, or is not closed on this line");
    else if (is_row && reader->cells.filled > 0)
        read_row(reader);
}

/* Collective. Commas were taken as decimal marks; the whole file must bear that out. */
static void check_decimal_marks(const struct reader *reader)
{
    int64_t comma = reduce_over_ranks(reader->first_comma, MPI_MIN);
    int64_t point = reduce_over_ranks(reader->first_point, MPI_MIN);
    bool is_sure = reduce_over_ranks(reader->has_sure_decimal_comma, MPI_MAX) ||
                   reader->table->hints.decimal_comma || reader->layout->sample.separator == ';';
    if (point != NOWHERE && (comma != NOWHERE || reader->table->hints.decimal_comma))
        fail("%s: a number has a point, but %s; use one decimal mark, and none for thousands",
             lines_place(reader->lines, point),
             comma == NOWHERE
                 ? "--decimal-comma was given"
                 : text_format("one in %s has a comma", lines_place(reader->lines, comma)));
    if (comma != NOWHERE && !is_sure)
        fail("%s: the comma in a number such as 1,234 may mark decimals or thousands; say "
             "--decimal-comma, or remove it",
             lines_place(reader->lines, comma));
}

static void text_read(struct table *table)
{
    const struct text_layout *layout = table->layout;
    struct reader reader = {.table = table,
                            .layout = layout,
                            .lines = layout->lines,
                            .first_point = NOWHERE,
                            .first_comma = NOWHERE};
    make_room(&reader, 1); /* so that a rank without rows has the arrays too */
    lines_take_share(reader.lines, layout->data_start);
    while (lines_next(reader.lines))
        read_line(&reader);
    check_decimal_marks(&reader);
}

void text_open(struct table *table)
{
    table->layout = text_layout_find(table);
    table->read = text_read;
}
