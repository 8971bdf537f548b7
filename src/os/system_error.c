#include "os/system_error.h"

#include <errno.h>

#include "base/number.h"

/* Returns the description of an errno value, in English whatever the program's locale. */
static const char *reason_for(int number)
{
#ifdef __APPLE__
    return strerror(number);
#else
    return strerror_l(number, number_locale());
#endif
}

bool system_error_report(navpack_error *error, const char *action, const char *path)
{
    const int number = errno;
    const bool missing = number == ENOENT || number == ENOTDIR;
    if (number == ENOMEM)
        error_format(error, NAVPACK_ERROR_MEMORY, "cannot %s: out of memory", action);
    else
        error_format(error, missing ? NAVPACK_ERROR_NOT_FOUND : NAVPACK_ERROR_IO, "cannot %s: %s",
                     action, reason_for(number));
    if (path)
        error_prefix(error, "%s", path);
    return missing;
}
