#include "input/lines.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "base/progress.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { BLOCK_BYTES = 1 << 16, LINES_PER_REPORT = 256 };

/* Reads from `offset`, up to a block or to `end`, and returns how many bytes that was. */
static size_t read_block(const struct file *file, int64_t offset, int64_t end, char *block)
{
    int64_t count = end - offset < BLOCK_BYTES ? end - offset : BLOCK_BYTES;
    file_read(file, offset, block, count);
    return (size_t)count;
}

static void free_text(void *lines)
{
    free(((struct lines *)lines)->text);
}

static void seek(struct lines *lines, int64_t offset)
{
    if (fseeko(lines->file->stream, offset, SEEK_SET) != 0)
        file_fail_to_read(lines->file);
    lines->next = offset;
}

struct lines *lines_open(const struct file *file)
{
    char *head = allocate(BLOCK_BYTES, 1);
    size_t count = read_block(file, 0, file->size, head);
    if (memchr(head, '\0', count))
        fail("%s is neither .npy nor plain text; if it is compressed, a workbook or UTF-16, save "
             "it as CSV in UTF-8",
             file->path);
    /* A return in the block's last byte may be half of a CRLF. */
    bool ends_in_returns = count > 0 && !memchr(head, '\n', count) && memchr(head, '\r', count - 1);

    struct lines *lines = allocate(1, sizeof *lines);
    *lines = (struct lines){.file = file, .newline = ends_in_returns ? '\r' : '\n'};
    lines->end = file->size;
    lines->share_start = -1;
    at_finish(free_text, lines);
    seek(lines, file_starts_with(file, BYTE_ORDER_MARK) ? sizeof BYTE_ORDER_MARK - 1 : 0);
    return lines;
}

/* Reads through the next newline, and returns how many bytes that was. */
static size_t read_line(struct lines *lines)
{
    ssize_t count = getdelim(&lines->text, &lines->capacity, lines->newline, lines->file->stream);
    if (count < 0)
        file_fail_to_read(lines->file);
    lines->start = lines->next;
    lines->next += count;
    return (size_t)count;
}

void lines_take_share(struct lines *lines, int64_t start)
{
    int64_t bytes = lines->file->size - start;
    lines->share_start = start + share_start(bytes, process_rank());
    lines->end = start + share_start(bytes, process_rank() + 1);
    if (lines->share_start == start) {
        seek(lines, start);
        return;
    }
    /* A line belongs to the rank that has its first byte. */
    seek(lines, lines->share_start - 1);
    read_line(lines);
}

bool lines_next(struct lines *lines)
{
    while (lines->next < lines->end) {
        size_t length = read_line(lines);
        if (strlen(lines->text) != length)
            LINES_FAIL(lines, "%s", "there is a zero byte, so the file is damaged or is not text");
        while (length > 0 && (lines->text[length - 1] == '\n' || lines->text[length - 1] == '\r'))
            lines->text[--length] = '\0';
        if (++lines->read_count % LINES_PER_REPORT == 0 && lines->share_start >= 0)
            progress_show("reading bytes", lines->start - lines->share_start,
                          lines->end - lines->share_start, NAN);
        if (lines->text[strspn(lines->text, " \t")] != '\0')
            return true;
    }
    return false;
}

const char *lines_place(const struct lines *lines, int64_t line_start)
{
    char *block = allocate(BLOCK_BYTES, 1);
    int64_t number = 1;
    for (int64_t offset = 0; offset < line_start; offset += BLOCK_BYTES) {
        size_t count = read_block(lines->file, offset, line_start, block);
        for (size_t i = 0; i < count; i++)
            number += block[i] == lines->newline;
    }
    return text_format("%s, line %" PRId64, lines->file->path, number);
}
