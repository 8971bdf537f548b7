/** @file
 * Status codes, errors and element types, shared by the rest of the API. */
#ifndef NAVPACK_COMMON_H
#define NAVPACK_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define NAVPACK_API __attribute__((visibility("default")))
#else
#define NAVPACK_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** Failures are negative, and later releases may add more of them. */
typedef enum navpack_status {
    NAVPACK_OK = 0,               /**< success */
    NAVPACK_END = 1,              /**< the epoch is over */
    NAVPACK_TIMEOUT = 2,          /**< no batch yet; ask again */
    NAVPACK_ERROR_USAGE = -1,     /**< a wrong argument or option */
    NAVPACK_ERROR_DATA = -2,      /**< damaged or unusable input */
    NAVPACK_ERROR_NOT_FOUND = -3, /**< a file or folder does not exist */
    NAVPACK_ERROR_IO = -4,        /**< any other failure of the system */
    NAVPACK_ERROR_MEMORY = -5,    /**< out of memory */
    NAVPACK_ERROR_CONFLICT = -6,  /**< the output holds something else, or is being built */
    NAVPACK_ERROR_CANCELLED = -7  /**< the caller stopped the work */
} navpack_status;

/** The caller owns this, and a function writes to it only on failure. Every function also accepts
 * NULL for its error. */
typedef struct navpack_error {
    navpack_status code; /**< what the function returned */
    char message[1020];  /**< one line that names the file and the cause */
} navpack_error;

/** The most dimensions that a tensor can have. */
#define NAVPACK_MAX_DIMS 8

/** The type of a tensor's elements. */
typedef enum navpack_dtype {
    NAVPACK_UINT8 = 0,    /**< `uint8_t` */
    NAVPACK_INT8 = 1,     /**< `int8_t` */
    NAVPACK_UINT16 = 2,   /**< `uint16_t` */
    NAVPACK_INT16 = 3,    /**< `int16_t` */
    NAVPACK_UINT32 = 4,   /**< `uint32_t` */
    NAVPACK_INT32 = 5,    /**< `int32_t` */
    NAVPACK_UINT64 = 6,   /**< `uint64_t` */
    NAVPACK_INT64 = 7,    /**< `int64_t` */
    NAVPACK_FLOAT16 = 8,  /**< IEEE 754 half precision */
    NAVPACK_FLOAT32 = 9,  /**< `float` */
    NAVPACK_FLOAT64 = 10, /**< `double` */
    NAVPACK_BOOL = 11,    /**< one byte, 0 or 1 */
    NAVPACK_STRING = 12   /**< a `const char *` to NUL-terminated UTF-8 */
} navpack_dtype;

/** The version of the library in use, such as "0.3.0". */
NAVPACK_API const char *navpack_version(void);

#ifdef __cplusplus
}
#endif

#endif
