/* The library's version, as the public API reports it. */
#include <navpack/common.h>

const char *navpack_version(void)
{
    return NAVPACK_VERSION;
}
