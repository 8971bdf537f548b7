/* The spool is the temporary file that an ingest writes and finalize reads. It holds entries in
 * input order, each a sample or a skipped input. The format is private: a spool is read only by the
 * release that wrote it. */
#ifndef BUILD_SPOOL_H
#define BUILD_SPOOL_H

#include "base/limits.h"
#include "codec/stream.h"
#include "os/file.h"
#include "pack/field.h"
#include "source/sample.h"
#include "text/tokenizer.h"

#define SPOOL_NAME "spool"
#define SPOOLED_GRAPH_NAME "graph"

/* A merge accepts only shards with this version. Increase the first term whenever the layout of an
 * entry changes. */
enum { SPOOL_VERSION = 6 + STANDARD_FIELDS * 100 };

/* An entry has one cell for each standard field, followed by these. Fields that depend on the whole
 * corpus, such as the token ids, are filled in later by finalize. */
enum {
    CELL_LOCATION = STANDARD_FIELDS, /* where the input is, for errors */
    CELL_LABEL,                      /* how skipped.jsonl names the input */
    CELL_REASON,                     /* why the input was skipped; absent for a sample */
    CELL_DETAIL,        /* the details of a skip, or a sample's notes as a string list */
    CELL_LAYER_FORMS,   /* a layer_form for each layer in FIELD_LAYERS */
    CELL_MAP_LOSSES,    /* a bit for each map_loss; used only for warnings */
    CELL_GIVEN_HEADING, /* the heading as the corpus gave it; used only for warnings */
    CELL_STEPS,         /* all step arrays, packed by spool_pack_arrays */
    CELL_SPLIT_ALIAS,   /* set by spool_put when `split` has the form "NAME=ALIAS" */
    ENTRY_CELLS
};

typedef enum entry_origin {
    ENTRY_NEW,
    ENTRY_WITHOUT_ID, /* a new sample whose id starts with the number of its entry */
    ENTRY_OF_BASE,    /* a sample of the pack of --base, which also has its maps */
} entry_origin;

typedef struct spool_entry {
    uint64_t input;  /* the index, in the whole corpus, of the input that produced this entry */
    uint64_t offset; /* set on reading; unique among the entries of all the spools */
    bool numbered;   /* the id is only a stem, to which finalize adds "-0", "-1" and so on */
    entry_origin origin;
    const char *split;
    /* An absent cell has NULL data. After reading, each cell is aligned and followed by a NUL. */
    span cells[ENTRY_CELLS];
} spool_entry;

/* Appends a serialized entry to `out`. Running out of memory sets the buffer's `failed`. */
void spool_put(buffer *out, const spool_entry *entry);

/* Formats the path of a map or tile file in an ingest's folder. That folder holds the spool, the
 * graph if there is one, and the maps, each named by its digest. */
MUST_USE navpack_status spool_map_path(file_path *out, const char *folder, digest name,
                                       navpack_error *error);

/* The start of each entry in the file. The cells that are present follow it. */
typedef struct spool_header {
    uint64_t checksum; /* of the rest of the entry */
    uint64_t bytes;    /* the size of the entry after the header */
    uint64_t input;
    uint64_t sizes[ENTRY_CELLS];
    uint32_t numbered, origin;
    char split[LIMIT_SPLIT_NAME + 8];
} spool_header;

/* Reads the spools of several ingests as one, in input order. Ingest i of n holds inputs i, i + n,
 * i + 2n and so on. */
typedef struct spool_reader {
    const char *const *folders;
    size_t count;
    struct spool_part *parts;
    uint64_t input; /* the index of the input being read */
    uint64_t bytes_read;
    uint64_t bytes_total;
    buffer body; /* the current entry, with its header */
} spool_reader;

/* It is safe to call spool_close even if this fails. */
MUST_USE navpack_status spool_open(spool_reader *in, const char *const *folders, size_t count,
                                   navpack_error *error);
void spool_close(spool_reader *in);

/* Reads the next entry, which stays valid until the next call. Returns NAVPACK_END after the last.
 * If `split` is not NULL, entries of other splits are still returned, but without their cells. */
MUST_USE navpack_status spool_next(spool_reader *in, const char *split, spool_entry *out,
                                   navpack_error *error);

/* The members of a spool_entry that say where it is. */
typedef struct spool_position {
    uint64_t input, offset;
} spool_position;

/* Makes the entry at `position` the next one. The reader must have only one spool. */
void spool_seek(spool_reader *in, spool_position position);

/* Replaces the contents of `ids` with an entry's token ids, untruncated: those that were given, or
 * else those of its text. */
void spool_token_ids(const tokenizer *rules, const vocabulary *words, const span *cells,
                     buffer *ids);

/* Replaces the contents of `cell` with a sample's arrays, packed for CELL_STEPS. The arrays are
 * sorted by name, in `steps` too. If a "next_X" array equals X shifted by one episode step, only
 * its last row is stored. */
MUST_USE navpack_status spool_pack_arrays(const step_set *steps, buffer *cell,
                                          navpack_error *error);

/* Removes the first array from a CELL_STEPS cell, and sets `form` and `bytes` to describe it.
 * Returns false if the cell is empty. */
bool spool_next_array(span *cell, const field **form, span *bytes);

#endif
