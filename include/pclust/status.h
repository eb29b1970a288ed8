/* Errors and versions. */
#ifndef PCLUST_STATUS_H
#define PCLUST_STATUS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PC_API extern "C" __attribute__((visibility("default")))
#else
#define PC_API __attribute__((visibility("default")))
#endif

typedef enum pc_status {
    PC_OK = 0,
    PC_ERROR_ARGUMENT = 1, /* an argument or option is wrong, or differs between ranks */
    PC_ERROR_DATA = 2,     /* a value in the data is unusable */
    PC_ERROR_MEMORY = 3,   /* the work does not fit the memory budget, or malloc failed */
    PC_ERROR_MPI = 4,      /* MPI is not running, or one of its calls failed */
    PC_CANCELLED = 5       /* a progress callback answered PC_PROGRESS_CANCEL */
} pc_status;

/* Local. The cause of this thread's latest failed call, as one sentence. Rows and columns in it
 * count from 0, and a row is counted within its rank. Valid until the thread's next call. */
PC_API const char *pc_last_error(void);

/* Local. The release of the library that is running, such as "0.1.0". */
PC_API const char *pc_version(void);

#endif
