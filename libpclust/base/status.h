/* The sentence behind pc_last_error(). */
#ifndef PC_BASE_STATUS_H
#define PC_BASE_STATUS_H

#include "pclust/status.h"

enum { PC_MESSAGE_SIZE = 400 };

/* Sets this thread's message and returns `status`. */
pc_status pc_report(pc_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
