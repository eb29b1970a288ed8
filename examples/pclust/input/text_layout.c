/* Whatever might be a row is left to be read as one: a doubtful line then gives a message, and is
 * never dropped. */
#include "input/text_layout.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "input/number.h"

enum { NO_HEADER = -1, FEWEST_TELLING_LINES = 5 };

/* Whether a cell is plainly text, unlike a number, a mistyped one or a sign of a missing one. */
static bool is_word(const char *text)
{
    static const char *const gaps[] = {"NA", "N/A", "n/a", "null", "NULL", "None", "?", NULL};
    for (const char *const *gap = gaps; *gap; gap++) {
        if (strcmp(text, *gap) == 0)
            return false;
    }
    struct number number;
    if (*text == '\0' || *text == '#' || number_parse(text, &number))
        return false;
    int letters = 0;
    for (const char *character = text; *character; character++)
        letters += isalpha((unsigned char)*character) != 0;
    return strspn(text, "0123456789+-.,") == 0 || letters >= 3;
}

/* Whether the cells from `first` on are consecutive whole numbers, such as years, or the names
 * that pandas gives to unnamed columns. */
static bool counts_up(const struct cells *cells, int64_t first)
{
    double previous = 0;
    for (int64_t i = first; i < cells->filled; i++) {
        struct number number;
        if (!number_parse(cells->texts[i], &number) || number.mark ||
            (i > first && number.value != previous + 1))
            return false;
        previous = number.value;
    }
    return true;
}

/* Whether the line has words, and no number or gap, above the columns of numbers. */
static bool names_the_numbers(const struct sample *sample, const struct cells *cells)
{
    bool has_word = false;
    for (int64_t column = 0; column < sample->columns; column++) {
        const char *text = cells->texts[column];
        if (!sample_has_numbers_in(sample, column) || (column == 0 && *text == '\0'))
            continue;
        struct number number;
        if (*text == '\0' || number_parse(text, &number))
            return false;
        has_word = has_word || is_word(text);
    }
    return has_word;
}

/* An empty corner, above the rows' names, marks even a line of numbers as the header. */
static bool has_empty_corner(const struct table *table, const struct sample *sample, int line)
{
    const struct cells *cells = &sample->lines[line].cells;
    if (*cells->texts[0] != '\0' || line + 1 == sample->count)
        return false;
    const struct cells *below = &sample->lines[line + 1].cells;
    if (below->filled == 0 || *below->texts[0] == '\0')
        return false;
    bool has_index = sample_has_text_in(sample, 0) || strcmp(below->texts[0], "0") == 0;
    return table->use == TABLE_MATRIX || (has_index && counts_up(cells, 1));
}

static bool is_header(const struct table *table, const struct sample *sample, int line)
{
    const struct cells *cells = &sample->lines[line].cells;
    if (cells->filled != sample->columns)
        return false;
    return table->hints.header == HEADER_YES || names_the_numbers(sample, cells) ||
           has_empty_corner(table, sample, line);
}

static bool may_be_title(const struct sample *sample, const struct cells *cells)
{
    if (cells->filled == 0)
        return true;
    if (cells->filled == sample->columns && numbers_among(cells) > 0)
        return false;
    int64_t first = 0;
    while (*cells->texts[first] == '\0')
        first++;
    return is_word(cells->texts[first]);
}

/* R writes no header cell above the rows' names, and quotes those even if they are numbers. */
static bool is_short_header(const struct sample *sample, int line)
{
    const struct cells *cells = &sample->lines[line].cells;
    return cells->count == sample->columns - 1 && cells->filled == cells->count &&
           numbers_among(cells) == 0 &&
           (sample_has_text_in(sample, 0) || *sample->lines[line + 1].text == '"');
}

/* Returns the header's line, and counts the lines before it, or the rows, that may be titles. */
static int find_header(const struct table *table, const struct sample *sample, int *titles)
{
    *titles = 0;
    if (table->hints.header == HEADER_NO)
        return NO_HEADER;
    for (; *titles < sample->count; ++*titles) {
        if (is_header(table, sample, *titles))
            return *titles;
        if (!may_be_title(sample, &sample->lines[*titles].cells))
            break;
    }
    if (*titles > 0 && *titles < sample->count && is_short_header(sample, *titles - 1))
        return *titles - 1;
    return NO_HEADER;
}

/* With no header below it, a title must be unlike both a broken row and a broken header. */
static bool is_surely_title(const struct sample *sample, const struct cells *cells)
{
    if (!sample_has_numbers_in(sample, 0) || cells->filled == 0 || numbers_among(cells) > 0)
        return false;
    if (sample->separator == SEPARATOR_SPACES)
        return cells->filled == 1 || cells->filled != sample->columns - 1;
    /* A word above 1,5 and 2,5 may head one column with decimal commas. */
    bool may_head_decimals = sample->separator == ',' && sample->columns == 2 &&
                             sample->tallies[0].decimals + sample->tallies[1].decimals == 0;
    return cells->filled == 1 && !may_head_decimals;
}

/* Consecutive whole numbers, above rows that all have decimals, are as likely a header as a row. */
static void refuse_numbered_header(const struct table *table, const struct text_layout *layout,
                                   const struct sample_line *line)
{
    const struct sample *sample = &layout->sample;
    int64_t first = sample_has_text_in(sample, 0);
    if (table->hints.header != HEADER_AUTO || table->use != TABLE_POINTS ||
        sample->columns - first < 2 || sample->count < FEWEST_TELLING_LINES ||
        !counts_up(&line->cells, first))
        return;
    for (int64_t column = first; column < sample->columns; column++) {
        if (sample->tallies[column].decimals != sample->tallies[column].numbers - 1)
            return;
    }
    fail("%s: these numbers may name the columns or be a row; say --header yes or no",
         lines_place(layout->lines, line->start));
}

static void take_header(struct table *table, struct text_layout *layout, int line)
{
    const struct sample_line *header = &layout->sample.lines[line];
    int64_t unnamed = table->columns - header->cells.filled;
    table->header = allocate(table->columns + 1, sizeof *table->header);
    for (int64_t column = 0; column < table->columns; column++)
        table->header[column] = column < unnamed ? "" : header->cells.texts[column - unnamed];
    table->starts_with_names = *table->header[0] == '\0';
    layout->data_start = header->next;
}

static void skip_titles(const struct table *table, struct text_layout *layout, int titles)
{
    const struct sample *sample = &layout->sample;
    if (table->hints.header == HEADER_YES)
        fail("%s: no header has a cell for each column", table->file->path);
    int line = 0;
    while (line < titles && is_surely_title(sample, &sample->lines[line].cells))
        layout->data_start = sample->lines[line++].next;
    if (line == sample->count)
        return;
    layout->doubtful_start = sample->lines[line].start;
    refuse_numbered_header(table, layout, &sample->lines[line]);
}

static bool has_numbers(const struct sample *sample)
{
    for (int64_t column = 0; column < sample->columns; column++) {
        if (sample_has_numbers_in(sample, column))
            return true;
    }
    return false;
}

struct text_layout *text_layout_find(struct table *table)
{
    struct text_layout *layout = allocate(1, sizeof *layout);
    layout->lines = lines_open(table->file);
    layout->data_start = layout->lines->next;
    layout->doubtful_start = -1;
    layout->sample = sample_take(layout->lines, table->hints.separator);
    const struct sample *sample = &layout->sample;
    table->columns = sample->columns;

    int titles = 0;
    int header = find_header(table, sample, &titles);
    if (header == NO_HEADER)
        skip_titles(table, layout, titles);
    else
        take_header(table, layout, header);

    table->may_hide_header = !table->header && !has_numbers(sample);
    if (table->may_hide_header && table->use != TABLE_COLUMN) {
        const struct sample_line *last = &sample->lines[sample->count - 1];
        fail("%s: '%.60s' is no row of numbers; if the cells are divided wrongly, set --separator",
             lines_place(layout->lines, last->start), last->text);
    }
    if (table->use == TABLE_MATRIX && sample_has_text_in(sample, 0))
        table->starts_with_names = true;
    return layout;
}
