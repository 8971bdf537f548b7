#include "codec/signature.h"

#include <string.h>

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

/* The first entries of `kinds` are the pointer files that signature_is_pointer recognizes. */
enum { POINTER_KINDS = 2 };

static const struct {
    const char *signature;
    size_t size;
    const char *description;
} kinds[] = {
    {SIGNATURE("version https://git-lfs"), "a Git LFS pointer (run `git lfs pull`)"},
    {SIGNATURE("/annex/objects/"), "a git-annex pointer (run `git annex get`)"},
    {SIGNATURE("\x89PNG\r\n\x1a\n"), "a PNG image"},
    {SIGNATURE("\xff\xd8\xff"), "a JPEG image"},
    {SIGNATURE("GIF8"), "a GIF image"},
    {SIGNATURE("II*\0"), "a TIFF image"},
    {SIGNATURE("MM\0*"), "a TIFF image"},
    {SIGNATURE("II+\0"), "a TIFF image"},
    {SIGNATURE("MM\0+"), "a TIFF image"},
    {SIGNATURE("P2\n"), "a PGM image in its text form"},
    {SIGNATURE("P3\n"), "a PPM image in its text form"},
    {SIGNATURE("RIFF"), "a WebP or other RIFF file"},
    {SIGNATURE("PK\x03\x04"), "a ZIP archive"},
    {SIGNATURE("\x1f\x8b"), "gzipped data"},
    {SIGNATURE("\xfd"
               "7zXZ"),
     "xz-compressed data"},
    {SIGNATURE("\x28\xb5\x2f\xfd"), "zstd-compressed data"},
    {SIGNATURE("BZh9"), "bzip2-compressed data"},
    {SIGNATURE("\x89HDF"), "an HDF5 file"},
    {SIGNATURE("PAR1"), "a Parquet file"},
    {SIGNATURE("\x93NUMPY"), "a NumPy array file"},
    {SIGNATURE("\xff\xfe\0\0"), "UTF-32 text (save it as UTF-8)"},
    {SIGNATURE("\0\0\xfe\xff"), "UTF-32 text (save it as UTF-8)"},
    {SIGNATURE("<!DOCTYPE html"), "a web page"},
};

/* Returns the index of the first matching entry of `kinds`, or COUNT_OF(kinds) if none matches. */
static size_t find_kind(span start)
{
    size_t i = 0;
    while (i < COUNT_OF(kinds) && (start.size < kinds[i].size ||
                                   memcmp(start.data, kinds[i].signature, kinds[i].size) != 0))
        i++;
    return i;
}

const char *signature_describe(span start)
{
    const size_t kind = find_kind(start);
    return kind < COUNT_OF(kinds) ? kinds[kind].description : NULL;
}

bool signature_is_pointer(span start)
{
    return find_kind(start) < POINTER_KINDS;
}
