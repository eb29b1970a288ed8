/* The --out folder. Files are staged inside it, and take their names once all are complete.
 * Everything here is collective, and does nothing without --out. */
#ifndef DRIVER_FOLDER_H
#define DRIVER_FOLDER_H

#include "cli/options.h"

enum array_format { FORMAT_NPY, FORMAT_CSV };

extern const struct setting_group output_settings; /* --out and --format */

/* Local. */
bool folder_is_wanted(void);
enum array_format folder_format(void);
const char *folder_array_file(const char *array_name);

/* Makes the folder, and proves that every rank can write there. */
void folder_start(const struct command *command);

/* Fails if an output would land on a folder, or on an input that no earlier run wrote. */
void folder_check_targets(void);

/* Writes a file that holds each rank's `head` and `body`, in rank order. */
void folder_write(const char *file, const char *head, int64_t head_bytes, const void *body,
                  int64_t body_bytes);

/* Writes a file that holds each rank's text, in rank order. NULL counts as empty. */
void folder_write_text(const char *file, const char *text);

/* Adds summary.json, and replaces the previous run's files with this run's. */
void folder_commit(void);

#endif
