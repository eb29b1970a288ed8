#include "input/columns.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "cli/options.h"
#include "cli/suggest.h"

static int64_t find_by_name(const struct table *table, const char *name)
{
    int64_t found = NO_COLUMN;
    for (int64_t column = 0; table->header && column < table->columns; column++) {
        if (strcmp(name, table->header[column]) != 0)
            continue;
        if (found != NO_COLUMN)
            fail_usage("columns %" PRId64 " and %" PRId64 " of %s are both '%s'; use a number",
                       found + 1, column + 1, table->file->path, name);
        found = column;
    }
    return found;
}

int64_t column_find(const struct table *table, const char *text)
{
    int64_t column = *text ? find_by_name(table, text) : NO_COLUMN;
    int64_t number = 0;
    if (column == NO_COLUMN && parse_integer(text, &number) && number >= 1 &&
        number <= table->columns)
        return number - 1;
    return column;
}

const char *column_advice(const struct table *table, const char *text)
{
    const char *hint = table->header ? suggest(text, "", (const char *const *)table->header) : "";
    if (*hint)
        return hint;
    return text_format("; its columns are 1 to %" PRId64 "%s", table->columns,
                       table->header ? "" : ", and no header was found (see --header)");
}

int64_t column_require(const struct table *table, const char *option, const char *text)
{
    int64_t column = column_find(table, text);
    if (column == NO_COLUMN)
        fail_usage("--%s: %s has no column '%s'%s", option, table->file->path, text,
                   column_advice(table, text));
    return column;
}

const char *column_label(const struct table *table, int64_t column)
{
    if (table->header && *table->header[column])
        return text_format("column %" PRId64 " (%s)", column + 1, table->header[column]);
    return text_format("column %" PRId64, column + 1);
}

const char *column_argument(const struct table *table, int64_t column)
{
    const char *name = table->header ? table->header[column] : "";
    if (*name && !strpbrk(name, " ,'\"()[]{}<>|&;$*?#`\\"))
        return name;
    return text_format("%" PRId64, column + 1);
}

struct range {
    int64_t first;
    int64_t last;
};

/* Names may have dashes of their own, so each dash is tried. An open range runs to the end. */
static struct range parse_range(const struct table *table, const char *option, char *text)
{
    bool is_column = column_find(table, text) != NO_COLUMN;
    for (char *dash = strchr(text, '-'); dash && !is_column; dash = strchr(dash + 1, '-')) {
        *dash = '\0';
        struct range range = {column_find(table, text),
                              dash[1] ? column_find(table, dash + 1) : table->columns - 1};
        *dash = '-';
        if (range.first != NO_COLUMN && range.first <= range.last)
            return range;
    }
    int64_t column = column_require(table, option, text);
    return (struct range){column, column};
}

/* Marks the list's columns as taken. Appends those that were not yet to the features, if asked. */
static void take_list(struct table *table, const char *option, const char *list, bool *taken,
                      bool as_features)
{
    char *rest = text_copy(list);
    while (rest) {
        char *item = strsep(&rest, ",");
        struct range range = parse_range(table, option, item + strspn(item, " "));
        for (int64_t column = range.first; column <= range.last; column++) {
            if (as_features && !taken[column])
                table->features[table->feature_count++] = column;
            taken[column] = true;
        }
    }
}

void columns_choose(struct table *table, const char *chosen, const char *ignored)
{
    bool *taken = allocate(table->columns, sizeof *taken);
    table->features = allocate(table->columns, sizeof *table->features);
    for (int i = 0; i < table->side_count; i++)
        taken[table->sides[i].column] = true;
    if (ignored)
        take_list(table, "ignore", ignored, taken, false);
    if (chosen)
        take_list(table, "columns", chosen, taken, true);
    for (int64_t column = table->starts_with_names; !chosen && column < table->columns; column++) {
        if (!taken[column])
            table->features[table->feature_count++] = column;
    }
    if (table->feature_count == 0)
        fail_usage("no column of %s is left to cluster", table->file->path);
}

static int64_t matching_column(const struct table *table, const struct table *model, int64_t i)
{
    int64_t column = model->features[i];
    if (table->header && model->header) {
        const char *name = model->header[column];
        if (column < table->columns && strcmp(name, table->header[column]) == 0)
            return column;
        column = find_by_name(table, name);
        if (column == NO_COLUMN)
            fail("%s has no column '%s', which %s has", table->file->path, name, model->file->path);
        return column;
    }
    if (table->columns - table->starts_with_names == model->feature_count)
        return table->starts_with_names + i;
    if (table->columns != model->columns)
        fail("%s has %" PRId64 " columns, and the points of %s have %" PRId64, table->file->path,
             table->columns, model->file->path, model->feature_count);
    return column;
}

void columns_match(struct table *table, const struct table *model)
{
    if (model->feature_count > table->columns)
        fail("%s has only %" PRId64 " columns, and the points of %s have %" PRId64,
             table->file->path, table->columns, model->file->path, model->feature_count);
    table->feature_count = model->feature_count;
    table->features = allocate(table->feature_count, sizeof *table->features);
    for (int64_t i = 0; i < table->feature_count; i++)
        table->features[i] = matching_column(table, model, i);
}
