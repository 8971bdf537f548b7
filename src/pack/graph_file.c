#include "pack/graph_file.h"

#include "base/dtype.h"
#include "pack/safetensors.h"
#include "pack/side_file.h"
#include "route/graph_draft.h"

/* The file's tensors, in order. One more, the flag COUNTS_HOPS, comes after them. */
static const struct {
    const char *name;
    navpack_dtype dtype;
    size_t width;  /* elements in a row; 0 for a one-dimensional tensor */
    size_t offset; /* of the span in graph_tables that holds the tensor's bytes */
} columns[] = {
    {"positions", NAVPACK_FLOAT64, 3, offsetof(graph_tables, positions)},
    {"points", NAVPACK_FLOAT64, 2, offsetof(graph_tables, points)},
    {"links", NAVPACK_INT64, 2, offsetof(graph_tables, links)},
    {"scan_starts", NAVPACK_INT64, 0, offsetof(graph_tables, scan_starts)},
    {"ids", NAVPACK_UINT8, 0, offsetof(graph_tables, ids)},
    {"scans", NAVPACK_UINT8, 0, offsetof(graph_tables, scans)},
};

#define COUNTS_HOPS "counts_hops"

static span *table_in(const graph_tables *tables, size_t column)
{
    return (span *)(void *)((char *)tables + columns[column].offset);
}

void graph_file_make(const graph_tables *tables, buffer *out)
{
    tensor_entry tensors[COUNT_OF(columns) + 1] = {
        [COUNT_OF(columns)] = {COUNTS_HOPS, NAVPACK_BOOL, 1, {1}, .bytes = 1}};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const size_t bytes = table_in(tables, i)->size, width = columns[i].width;
        tensors[i] = (tensor_entry){columns[i].name,
                                    columns[i].dtype,
                                    width ? 2 : 1,
                                    {bytes / dtype_size(columns[i].dtype) / MAX(width, 1), width},
                                    .bytes = bytes};
    }
    safetensors_write_header(tensors, COUNT_OF(tensors), out);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        buffer_append(out, table_in(tables, i)->data, table_in(tables, i)->size);
    buffer_put_char(out, (char)tables->counts_hops);
}

static navpack_status find_tensor(span body, const value *header, const char *name,
                                  navpack_dtype dtype, span *out, navpack_error *error)
{
    tensor_entry tensor;
    TRY(safetensors_find(header, name, dtype, &tensor, error));
    if (tensor.offset > body.size || tensor.bytes > body.size - tensor.offset)
        return FAIL_DATA(error, "the tensor \"%s\" lies outside the file", name);
    *out = (span){(const char *)body.data + tensor.offset, tensor.bytes};
    if ((uintptr_t)out->data % dtype_size(dtype) != 0)
        return FAIL_DATA(error, "the tensor \"%s\" is not aligned", name);
    return NAVPACK_OK;
}

static navpack_status parse(span file, arena *memory, nav_graph *out, navpack_error *error)
{
    const value *header;
    uint64_t header_bytes;
    graph_tables tables = {0};
    span flag;
    TRY(safetensors_parse_header(file, memory, &header, &header_bytes, error));
    const span body = {(const char *)file.data + header_bytes, file.size - header_bytes};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        TRY(find_tensor(body, header, columns[i].name, columns[i].dtype, table_in(&tables, i),
                        error));
    TRY(find_tensor(body, header, COUNTS_HOPS, NAVPACK_BOOL, &flag, error));
    tables.counts_hops = flag.size > 0 && *(const char *)flag.data;
    return graph_make(out, &tables, error);
}

navpack_status graph_file_parse(span file, nav_graph *out, navpack_error *error)
{
    arena memory = {0};
    *out = (nav_graph){0};
    const navpack_status status = parse(file, &memory, out, error);
    arena_free(&memory);
    return status;
}

static navpack_status read_graph(const manifest *pack, buffer *file, nav_graph *out,
                                 navpack_error *error)
{
    if (!pack->side_files[SIDE_GRAPH].name)
        return FAIL_USAGE(error, "%s: the pack has no graph", pack->folder);
    TRY(side_file_read(pack, SIDE_GRAPH, file, error));
    navpack_status status = graph_file_parse(buffer_span(file), out, error);
    if (status == NAVPACK_OK && out->node_count != pack->node_count)
        status = FAIL_DATA(error, "the graph's number of nodes does not match the manifest");
    TRY_AT(status, error, "%s/%s", pack->data_folder, side_file_names[SIDE_GRAPH]);
    return NAVPACK_OK;
}

navpack_status graph_file_read(const manifest *pack, nav_graph *out, navpack_error *error)
{
    buffer file = {0};
    *out = (nav_graph){0};
    const navpack_status status = read_graph(pack, &file, out, error);
    buffer_free(&file);
    return status;
}

bool graph_file_is_shared(const manifest *a, const manifest *b)
{
    return memcmp(&a->side_files[SIDE_GRAPH].checksum, &b->side_files[SIDE_GRAPH].checksum,
                  sizeof(digest)) == 0;
}

static navpack_status extend_by(nav_graph *graph, const manifest *first, const manifest *pack,
                                nav_graph *scratch, navpack_error *error)
{
    TRY(graph_file_read(pack, scratch, error));
    TRY_AT(graph_extend(graph, scratch, error), error, "%s cannot be mixed with %s", pack->folder,
           first->folder);
    return NAVPACK_OK;
}

navpack_status graph_file_read_union(const manifest *const *packs, size_t count, nav_graph *out,
                                     navpack_error *error)
{
    navpack_status status = graph_file_read(packs[0], out, error);
    for (size_t i = 1; status == NAVPACK_OK && i < count; i++) {
        if (graph_file_is_shared(packs[0], packs[i]))
            continue;
        nav_graph scratch;
        status = extend_by(out, packs[0], packs[i], &scratch, error);
        graph_free(&scratch);
    }
    return status;
}
