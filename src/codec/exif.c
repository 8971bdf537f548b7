#include "codec/exif.h"

#define PREFIX "Exif\0"

enum { TIFF_HEADER_BYTES = 8, ENTRY_BYTES = 12, ORIENTATION_TAG = 0x112, TYPE_LONG = 4 };

/* 0 if it lies past the end. */
static size_t number_at(span tiff, size_t at, size_t bytes)
{
    const uint8_t *data = tiff.data;
    const bool big_endian = data[0] == 'M';
    size_t number = 0;
    for (size_t i = 0; at + bytes <= tiff.size && i < bytes; i++)
        number = number << 8 | data[at + (big_endian ? i : bytes - 1 - i)];
    return number;
}

int exif_orientation(span segment)
{
    if (segment.size < sizeof PREFIX + TIFF_HEADER_BYTES ||
        memcmp(segment.data, PREFIX, sizeof PREFIX) != 0)
        return 0;
    const span tiff = {(const char *)segment.data + sizeof PREFIX, segment.size - sizeof PREFIX};
    const size_t directory = number_at(tiff, 4, 4), entries = number_at(tiff, directory, 2);
    for (size_t i = 0, at = directory + 2; i < entries; i++, at += ENTRY_BYTES) {
        if (number_at(tiff, at, 2) != ORIENTATION_TAG)
            continue;
        const size_t found =
            number_at(tiff, at + 8, number_at(tiff, at + 2, 2) == TYPE_LONG ? 4 : 2);
        return found <= 8 ? (int)found : 0;
    }
    return 0;
}
