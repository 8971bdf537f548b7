#include "os/process.h"

#include <sys/random.h>
#include <unistd.h>

#include "os/system_error.h"

int64_t process_id(void)
{
    return getpid();
}

navpack_status process_unique_name(char out[DIGEST_TEXT_SIZE], navpack_error *error)
{
    digest random;
    if (getentropy(&random, sizeof random) != 0)
        return FAIL_SYSTEM(error, "get random bytes", NULL);
    digest_format(out, random);
    return NAVPACK_OK;
}
