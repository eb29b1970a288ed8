#include "input/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/exchange.h"
#include "base/memory.h"

_Static_assert(sizeof(union cell_value) == sizeof(char *), "side columns serve as plain arrays");

struct table *table_open(const char *path, enum table_use use, struct text_hints hints)
{
    struct table *table = allocate(1, sizeof *table);
    *table = (struct table){.file = file_open(path), .use = use, .hints = hints, .type = PC_F64};
    if (!npy_open(table) && !market_open(table))
        text_open(table);
    if (table->columns == 0)
        fail("%s has no columns", path);
    if (table->is_sparse && use != TABLE_MATRIX)
        fail("%s is a sparse matrix, which can only be DATA with --similarities or --distances",
             path);
    return table;
}

struct side_column *table_add_side(struct table *table, int64_t column, enum column_kind kind)
{
    if (table->side_count == MOST_SIDE_COLUMNS)
        fail("too many columns of %s are set aside", table->file->path);
    struct side_column *side = &table->sides[table->side_count++];
    *side = (struct side_column){column, kind, NULL};
    return side;
}

void table_read(struct table *table)
{
    table->read(table);
    table->first_row = sum_over_lower_ranks(table->rows);
    table->total_rows = reduce_over_ranks(table->rows, MPI_SUM);
    if (table->total_rows == 0)
        fail("%s has no rows", table->file->path);
}

double table_value(const struct table *table, int64_t index)
{
    if (table->type == PC_F32)
        return ((const float *)table->values)[index];
    return ((const double *)table->values)[index];
}

/* FNV-1a, cut to 63 bits. It spares the ranks a shared dictionary, and the chance that any two of
 * a million classes collide is about 5e-8. */
int64_t class_of_text(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return (int64_t)(hash & INT64_MAX);
}

int64_t class_of_number(double number)
{
    if (number >= 0 && number < 0x1p53 && number == floor(number))
        return (int64_t)number;
    char text[32];
    (void)snprintf(text, sizeof text, "%a", number);
    return class_of_text(text);
}

static void fill_side(const struct table *table, struct side_column *side)
{
    side->values = allocate(table->rows, sizeof *side->values);
    for (int64_t row = 0; row < table->rows; row++) {
        double number = table_value(table, row * table->columns + side->column);
        if (isnan(number))
            fail("%s: column %" PRId64 " holds a NaN", table->file->path, side->column + 1);
        if (side->kind == COLUMN_NUMBERS)
            side->values[row].number = number;
        else if (side->kind == COLUMN_CLASSES)
            side->values[row].class = class_of_number(number);
        else
            side->values[row].name = text_format("%.17g", number);
    }
}

static bool wants_every_column(const struct table *table)
{
    for (int64_t i = 0; i < table->feature_count; i++) {
        if (table->features[i] != i)
            return false;
    }
    return table->feature_count == table->columns;
}

void table_pick_columns(struct table *table)
{
    for (int i = 0; i < table->side_count; i++)
        fill_side(table, &table->sides[i]);
    if (wants_every_column(table))
        return;

    /* No column is picked twice, so the shorter rows fit in place. */
    size_t size = table->type == PC_F32 ? sizeof(float) : sizeof(double);
    char *values = table->values;
    char *picked = allocate(table->feature_count, size);
    for (int64_t row = 0; row < table->rows; row++) {
        const char *whole = values + row * table->columns * size;
        for (int64_t i = 0; i < table->feature_count; i++)
            memcpy(picked + i * size, whole + table->features[i] * size, size);
        memcpy(values + row * table->feature_count * size, picked, table->feature_count * size);
    }
    release(picked);
}
