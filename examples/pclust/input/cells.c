#include "input/cells.h"

#include <csv.h>
#include <string.h>

#include "base/memory.h"

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static void add_cell(struct cells *cells, char *text)
{
    if (cells->count == cells->capacity)
        cells->texts = reserve(cells->texts, &cells->capacity, cells->count + 1, sizeof(char *));
    cells->texts[cells->count++] = text;
    if (*text != '\0')
        cells->filled = cells->count;
}

static void add_trimmed_cell(struct cells *cells, char *start, char *end)
{
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    *end = '\0';
    add_cell(cells, start);
}

static void split_plain(struct cells *cells, char *line, char separator)
{
    for (bool is_last = false; !is_last;) {
        char *end = strchrnul(line, separator);
        is_last = *end == '\0';
        if (end > line || separator != SEPARATOR_SPACES)
            add_trimmed_cell(cells, line, end);
        line = end + 1;
    }
}

struct quoted_split {
    struct cells *cells;
    char *free_space;
    char separator;
};

/* A cell is never longer than its source, so it can go back into the part already parsed. */
static void take_quoted_cell(void *text, size_t length, void *context)
{
    struct quoted_split *split = context;
    if (!text && split->separator == SEPARATOR_SPACES)
        return;
    if (text)
        memcpy(split->free_space, text, length);
    add_trimmed_cell(split->cells, split->free_space, split->free_space + length);
    split->free_space += length + 1;
}

static bool split_quoted(struct cells *cells, char *line, char separator)
{
    struct quoted_split split = {cells, line, separator};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    size_t length = strlen(line);
    bool is_sound = csv_parse(&parser, line, length, take_quoted_cell, NULL, &split) == length &&
                    csv_fini(&parser, take_quoted_cell, NULL, &split) == 0;
    csv_free(&parser);
    return is_sound;
}

/* A quote within a cell, as in 5" disk, quotes nothing. */
static bool has_quoted_cell(const char *line, char separator)
{
    for (const char *quote = strchr(line, '"'); quote; quote = strchr(quote + 1, '"')) {
        const char *start = quote;
        while (start > line && start[-1] != separator && is_blank(start[-1]))
            start--;
        if (start == line || start[-1] == separator)
            return true;
    }
    return false;
}

bool cells_split(struct cells *cells, char *line, char separator)
{
    cells->count = 0;
    cells->filled = 0;
    if (separator == SEPARATOR_SPACES) {
        for (char *tab = strchr(line, '\t'); tab; tab = strchr(tab, '\t'))
            *tab = ' ';
    }
    /* libcsv copies a byte at a time, so it only gets the lines that need it. */
    if (has_quoted_cell(line, separator))
        return split_quoted(cells, line, separator);
    split_plain(cells, line, separator);
    return true;
}

bool is_comment(const char *line)
{
    static const char *const spreadsheet_errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#NUM!",
                                                     "#REF!", "#NAME?",  "#NULL!",  NULL};
    while (is_blank(*line))
        line++;
    if (*line != '#')
        return false;
    for (const char *const *error = spreadsheet_errors; *error; error++) {
        if (strncmp(line, *error, strlen(*error)) == 0)
            return false;
    }
    return true;
}
