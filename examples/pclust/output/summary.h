/* The facts of a run, in the order in which they were added. Rank 0's are printed and saved. */
#ifndef DRIVER_SUMMARY_H
#define DRIVER_SUMMARY_H

#include <stdbool.h>
#include <stdint.h>

void summary_start(const char *command);

void summary_integer(const char *key, int64_t value);
void summary_real(const char *key, double value); /* left out unless it is finite */
void summary_flag(const char *key, bool value);
void summary_text(const char *key, const char *value);

/* Appends to a list of texts, which is saved but not printed. */
void summary_append(const char *key, const char *value);

/* Adds a sentence about something that the user should know. */
void summary_note(const char *sentence);

void summary_print(void);
char *summary_as_json(void);

#endif
