/* The spool: what an ingest leaves to be finalized. It is a file of entries in input order, each a
 * sample or a skipped input. Only the release that wrote a spool reads it. */
#ifndef BUILD_SPOOL_H
#define BUILD_SPOOL_H

#include "base/limits.h"
#include "codec/stream.h"
#include "os/file.h"
#include "pack/field.h"
#include "source/sample.h"

#define SPOOL_NAME "spool"
#define SPOOLED_GRAPH_NAME "graph"

/* A merge takes only shards with this number. Raise its first term when an entry's layout changes.
 */
enum { SPOOL_VERSION = 5 + STANDARD_FIELDS * 100 };

/* A sample's cells are its fields, as far as an ingest knows them, and then these. */
enum {
    CELL_LOCATION = STANDARD_FIELDS, /* where the input is, for errors */
    CELL_LABEL,                      /* how skipped.jsonl names the input */
    CELL_REASON,                     /* only a skipped input has one */
    CELL_DETAIL,                     /* a skipped input's cause, or a sample's notes */
    CELL_LAYER_FORMS,                /* of the layers that FIELD_LAYERS names */
    CELL_MAP_LOSSES, /* a bit for each map_loss; only for warnings, as is the next */
    CELL_GIVEN_HEADING,
    CELL_STEPS,       /* as build/step_cell.h has them */
    CELL_SPLIT_ALIAS, /* spool_put takes this from a `split` of the form "NAME=ALIAS" */
    ENTRY_CELLS
};

typedef struct spool_entry {
    uint64_t input;  /* its number in the whole corpus */
    uint64_t offset; /* once read, a number that no other entry has */
    bool numbered;
    const char *split;
    /* With no data where absent. Once read, each is aligned and followed by a NUL. */
    span cells[ENTRY_CELLS];
} spool_entry;

void spool_put(buffer *out, const spool_entry *entry);

/* An ingest's folder holds its spool, any graph, and its maps under their names. */
MUST_USE navpack_status spool_map_path(file_path *out, const char *folder, digest name,
                                       navpack_error *error);

typedef struct spool_header {
    uint64_t checksum; /* of the rest of the entry */
    uint64_t bytes;    /* after the header */
    uint64_t input;
    uint64_t sizes[ENTRY_CELLS];
    uint64_t numbered;
    char split[LIMIT_SPLIT_NAME + 8];
} spool_header;

/* Reads several ingests' spools as one. Ingest i of n holds inputs i, i + n, and so on. */
typedef struct spool_reader {
    const char *const *folders;
    size_t count;
    struct spool_part *parts;
    uint64_t input; /* the one being read */
    uint64_t bytes_read;
    uint64_t bytes_total;
    buffer body;
} spool_reader;

/* May be closed whether or not this succeeds. */
MUST_USE navpack_status spool_open(spool_reader *in, const char *const *folders, size_t count,
                                   navpack_error *error);
void spool_close(spool_reader *in);

/* The next entry, valid until the next call, or NAVPACK_END. If `split` is given and the entry is
 * of another, its cells are not read. */
MUST_USE navpack_status spool_next(spool_reader *in, const char *split, spool_entry *out,
                                   navpack_error *error);

#endif
