#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

enum { STREAM_BUFFER_BYTES = 1 << 18 };

static struct file *latest_file;

static void close_stream(void *stream)
{
    (void)fclose(stream);
}

struct file *file_open(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        fail("cannot open %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        fail("%s is a folder; name a file in it", path);
    if (!S_ISREG(status.st_mode))
        fail("%s is not a regular file; ranks read their own parts, so save the data first", path);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        fail("cannot open %s: %s", path, strerror(errno));
    at_finish(close_stream, stream);
    (void)setvbuf(stream, allocate(STREAM_BUFFER_BYTES, 1), _IOFBF, STREAM_BUFFER_BYTES);

    struct file *file = allocate(1, sizeof *file);
    *file = (struct file){path, stream, status.st_size, latest_file};
    latest_file = file;
    return file;
}

void file_read(const struct file *file, int64_t offset, void *bytes, int64_t count)
{
    for (int64_t done = 0; done < count;) {
        ssize_t got = pread(fileno(file->stream), (char *)bytes + done, (size_t)(count - done),
                            offset + done);
        if (got == 0)
            fail("%s is truncated", file->path);
        if (got < 0)
            file_fail_to_read(file);
        done += got;
    }
}

bool file_starts_with(const struct file *file, const char *text)
{
    int64_t length = (int64_t)strlen(text);
    if (file->size < length)
        return false;
    char *start = allocate(length + 1, 1);
    file_read(file, 0, start, length);
    return strcmp(start, text) == 0;
}

void file_fail_to_read(const struct file *file)
{
    fail("cannot read %s: %s", file->path, strerror(errno));
}

bool file_is_input(const char *path)
{
    struct stat sought;
    if (stat(path, &sought) != 0)
        return false;
    for (const struct file *file = latest_file; file; file = file->earlier) {
        struct stat opened;
        if (fstat(fileno(file->stream), &opened) == 0 && opened.st_dev == sought.st_dev &&
            opened.st_ino == sought.st_ino)
            return true;
    }
    return false;
}
