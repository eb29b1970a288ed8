#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[PC_MESSAGE_SIZE];

pc_status pc_report(pc_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    return status;
}

const char *pc_last_error(void)
{
    return last_error;
}

const char *pc_version(void)
{
    return PC_VERSION;
}
