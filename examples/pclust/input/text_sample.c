#include "input/text_sample.h"

#include <string.h>

#include "base/memory.h"
#include "input/number.h"

enum { FEWEST_LINES = 16, MOST_LINES = 200, MOST_BYTES = 1 << 20 };

static void read_lines(struct sample *sample, struct lines *lines)
{
    sample->lines = allocate(MOST_LINES, sizeof *sample->lines);
    int64_t bytes = 0;
    while (sample->count < (bytes < MOST_BYTES ? MOST_LINES : FEWEST_LINES) && lines_next(lines)) {
        bool is_empty_row = lines->text[strspn(lines->text, ",;|\t \"")] == '\0';
        if (is_empty_row || is_comment(lines->text))
            continue;
        sample->lines[sample->count++] = (struct sample_line){
            .text = text_copy(lines->text), .start = lines->start, .next = lines->next};
        bytes += lines->next - lines->start;
    }
    if (sample->count == 0)
        fail("%s has no rows", lines->file->path);
}

static void split_lines(struct sample *sample, char separator)
{
    sample->separator = separator;
    for (struct sample_line *line = sample->lines; line < sample->lines + sample->count; line++) {
        release(line->split_text);
        line->split_text = text_copy(line->text);
        /* A title may have stray quotes. In a row, they are reported when it is read. */
        if (!cells_split(&line->cells, line->split_text, separator))
            line->cells.count = line->cells.filled = 0;
    }
}

int64_t numbers_among(const struct cells *cells)
{
    int64_t count = 0;
    struct number number;
    for (int64_t i = 0; i < cells->filled; i++)
        count += number_parse(cells->texts[i], &number);
    return count;
}

/* Whether the separator splits at least half of the lines. */
static bool splits_most(struct sample *sample, char separator, bool needs_numbers)
{
    split_lines(sample, separator);
    int split_count = 0;
    bool has_numbers = false;
    for (int i = 0; i < sample->count; i++) {
        const struct cells *cells = &sample->lines[i].cells;
        /* A tab that only indents or ends a line is no sign that tabs separate its cells. */
        int64_t indent = separator == '\t' ? (int64_t)strspn(sample->lines[i].text, "\t") : 0;
        if ((separator == '\t' ? cells->filled - indent : cells->count) < 2)
            continue;
        split_count++;
        has_numbers = has_numbers || numbers_among(cells) > 0;
    }
    return 2 * split_count >= sample->count && (has_numbers || !needs_numbers);
}

/* The order matters: commas and spaces also occur within the cells of the others. */
static char choose_separator(struct sample *sample)
{
    static const char marks[] = "\t;|,";
    for (const char *mark = marks; *mark; mark++) {
        if (splits_most(sample, *mark, true))
            return *mark;
    }
    for (const char *mark = marks; *mark; mark++) {
        if (splits_most(sample, *mark, false))
            return *mark;
    }
    return splits_most(sample, SEPARATOR_SPACES, true) ? SEPARATOR_SPACES : SEPARATOR_NONE;
}

/* Titles come first, so a tie goes to the later line. */
static int64_t usual_cell_count(const struct sample *sample)
{
    int64_t usual = 0;
    int most_votes = 0;
    for (int i = 0; i < sample->count; i++) {
        int votes = 0;
        for (int j = 0; j < sample->count; j++)
            votes += sample->lines[j].cells.count == sample->lines[i].cells.count;
        if (votes >= most_votes && sample->lines[i].cells.count > 0) {
            most_votes = votes;
            usual = sample->lines[i].cells.count;
        }
    }
    return usual;
}

static void tally_cell(struct tally *tally, const char *text)
{
    struct number number;
    if (number_parse(text, &number)) {
        tally->numbers++;
        tally->decimals += number.mark != '\0';
    } else if (*text != '\0') {
        tally->texts++;
    }
}

/* Cells that are empty at the end of every usual line come from a trailing separator. */
static void tally_columns(struct sample *sample)
{
    int64_t usual = usual_cell_count(sample);
    sample->columns = 1;
    sample->tallies = allocate(usual + 1, sizeof *sample->tallies);
    for (int i = 0; i < sample->count; i++) {
        const struct cells *cells = &sample->lines[i].cells;
        if (cells->count != usual)
            continue;
        if (cells->filled > sample->columns)
            sample->columns = cells->filled;
        for (int64_t column = 0; column < cells->filled; column++)
            tally_cell(&sample->tallies[column], cells->texts[column]);
    }
}

struct sample sample_take(struct lines *lines, char separator)
{
    struct sample sample = {0};
    read_lines(&sample, lines);
    if (!separator)
        separator = choose_separator(&sample);
    split_lines(&sample, separator);
    tally_columns(&sample);
    return sample;
}

bool sample_has_numbers_in(const struct sample *sample, int64_t column)
{
    const struct tally *tally = &sample->tallies[column];
    return tally->numbers > 0 && tally->numbers >= tally->texts;
}

bool sample_has_text_in(const struct sample *sample, int64_t column)
{
    return sample->tallies[column].texts > sample->tallies[column].numbers;
}
