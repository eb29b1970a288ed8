/* Blocks of memory that are linked in circular ledgers, so that one call frees all that an owner
 * holds. */
#ifndef PC_BASE_LEDGER_H
#define PC_BASE_LEDGER_H

#include "base/common.h"

/* Precedes each block. A ledger's owner holds one more, with no block behind it. */
typedef struct pc_link {
    struct pc_link *previous;
    struct pc_link *next;
    int64_t bytes;
} pc_link;

void pc_ledger_init(pc_link *ledger);
void pc_ledger_insert(pc_link *ledger, pc_link *link);
void pc_ledger_remove(pc_link *link);

/* Moves every block of `from` into `ledger`. */
void pc_ledger_move(pc_link *ledger, pc_link *from);

/* An unlinked block, aligned to a cache line, or NULL. */
pc_link *pc_block_allocate(int64_t bytes);
void pc_block_free(pc_link *link);
void *pc_block_data(pc_link *link);
pc_link *pc_block_link(const void *data);

/* Frees every block in `ledger` but leaves `ledger` itself, now empty. */
void pc_ledger_clear(pc_link *ledger);

/* Frees the block at `data` with all the others in its ownerless ledger. Accepts NULL. */
void pc_ledger_free(void *data);

#endif
