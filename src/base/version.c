#include <navpack/common.h>

const char *navpack_version(void)
{
    return NAVPACK_VERSION;
}
