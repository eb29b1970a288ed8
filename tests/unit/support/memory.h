/* Memory in the tests. */
#ifndef TESTS_MEMORY_H
#define TESTS_MEMORY_H

#include <stdatomic.h>

#include "base/common.h"

/* Zeroed memory that lasts until the end of the test. Tests never free anything themselves. */
void *test_alloc(int64_t count, size_t size);
void *test_copy(const void *items, int64_t count, size_t size);
void free_test_memory(void);

/* The number of blocks that the library holds on this rank. */
int64_t live_blocks(void);

/* Makes the library's n-th allocation from now fail, where 0 is the next and -1 is none. Returns
 * what was left of the countdown before. */
int64_t set_allocation_countdown(int64_t countdown);

#endif
