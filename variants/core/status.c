#include <rffbench/status.h>

#include <stdarg.h>
#include <stdio.h>

rfb_status rfb_fail(rfb_error *error, rfb_status status, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
        error->status = status;
    }
    return status;
}

rfb_status rfb_out_of_memory(rfb_error *error)
{
    return rfb_fail(error, RFB_NO_MEMORY, "out of memory");
}
