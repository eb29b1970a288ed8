/* Memory that lasts until it is released or the process ends. Running out of it is a failure. */
#ifndef DRIVER_MEMORY_H
#define DRIVER_MEMORY_H

#include "base/process.h"

/* Returns `count` items, all zero. */
void *allocate(int64_t count, size_t item_bytes);

/* Returns `items`, or a larger copy, with room for `count`. Start from NULL and a capacity of 0. */
void *reserve(void *items, int64_t *capacity, int64_t count, size_t item_bytes);

char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_copy(const char *text);

void release(void *items);
void release_all(void);

#endif
