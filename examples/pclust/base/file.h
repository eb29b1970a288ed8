/* Input files, which every rank opens for itself. They stay open until the process ends. */
#ifndef DRIVER_FILE_H
#define DRIVER_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct file {
    const char *path;
    FILE *stream;
    int64_t size;
    struct file *earlier;
};

struct file *file_open(const char *path);

/* Reads exactly `count` bytes, without moving the stream. */
void file_read(const struct file *file, int64_t offset, void *bytes, int64_t count);

bool file_starts_with(const struct file *file, const char *text);

_Noreturn void file_fail_to_read(const struct file *file);

/* Whether `path` leads to a file that this run has opened, under any name. */
bool file_is_input(const char *path);

#endif
