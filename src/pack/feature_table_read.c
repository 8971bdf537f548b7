/* Reads a feature table's rows.
 *
 * On a local disk they are copied from the page cache, and each is verified only at its first use.
 * That is safe for as long as the file's stamp stays the same, which is checked before and after
 * each call. If anything is amiss, the rows are read again with system calls and verified, which
 * gives either the right bytes or an error that names the fault. */
#include <inttypes.h>
#include <stdio.h>

#include "pack/feature_table.h"
#include "pack/graph_handle.h"
#include "pack/map_file.h"

enum { ROWS_AT_ONCE = 256 };

static uint64_t offset_of(const navpack_features *table, int64_t row)
{
    return FEATURE_HEADER_BYTES + (uint64_t)row * table->row_bytes;
}

static bool is_intact(const navpack_features *table, int64_t row, const void *bytes)
{
    return checksum_matches(checksum_block(bytes, table->row_bytes), table->checksums[row]);
}

/* Returns 0 if the file has another size, or has changed too recently to have a reliable stamp. */
static uint64_t current_stamp(const navpack_features *table)
{
    file_info info;
    return file_examine_open(table->fd, &info) && info.size == table->file_bytes
               ? map_file_stamp(&info)
               : 0;
}

/* Returns false if the bytes that it wrote cannot be trusted. */
static bool copy_mapped(navpack_features *table, const int64_t *rows, size_t count, uint8_t *out,
                        bool streams)
{
    const uint64_t stamp = table->file.bytes && !table->file.lost ? current_stamp(table) : 0;
    bool intact = stamp != 0;
    mapping_enter(&table->file);
    for (size_t i = 0; intact && i < count; i++, out += table->row_bytes) {
        if (rows[i] < 0)
            continue;
        const uint8_t *row = table->file.bytes + offset_of(table, rows[i]);
        if (table->verified[rows[i]] != stamp && (intact = is_intact(table, rows[i], row)))
            table->verified[rows[i]] = stamp;
        if (streams)
            table->kernels.copy_out(out, row, table->row_bytes);
        else
            memcpy(out, row, table->row_bytes);
    }
    return mapping_leave(&table->file) && intact && current_stamp(table) == stamp;
}

static navpack_status read_row(const navpack_features *table, int64_t row, void *out,
                               navpack_error *error)
{
    TRY(file_read_at(table->fd, NULL, offset_of(table, row), out, table->row_bytes, error));
    return is_intact(table, row, out) ? NAVPACK_OK
                                      : FAIL_DATA(error, "it is damaged: it fails its checksum");
}

static navpack_status copy_rows(navpack_features *table, const int64_t *rows, size_t count,
                                void *out, bool streams, navpack_error *error)
{
    const bool copied = copy_mapped(table, rows, count, out, streams);
    for (size_t i = 0; i < count; i++) {
        uint8_t *to = (uint8_t *)out + i * table->row_bytes;
        if (rows[i] < 0 && streams)
            table->kernels.clear_out(to, table->row_bytes);
        else if (rows[i] < 0)
            memset(to, 0, table->row_bytes);
        else if (!copied)
            TRY_AT(read_row(table, rows[i], to, error), error, "%s: the row \"%.200s\"",
                   table->path, table->keys[rows[i]]);
    }
    return NAVPACK_OK;
}

navpack_status navpack_features_read(navpack_features *table, const int64_t *rows, size_t count,
                                     void *out, navpack_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (rows[i] < -1 || rows[i] >= (int64_t)table->row_count)
            return FAIL_USAGE(error, "%s: there is no row %" PRId64 ": the table has %zu",
                              table->path, rows[i], table->row_count);
    }
    return copy_rows(table, rows, count, out, feature_output_streams(count * table->row_bytes),
                     error);
}

static const char *scan_name_of(const nav_graph *graph, int64_t node)
{
    return graph->scans[graph_scan_of(graph, node)];
}

static int64_t row_of(const navpack_features *table, const nav_graph *graph, int64_t node)
{
    char key[LIMIT_FEATURE_KEY + 2];
    snprintf(key, sizeof key, "%s_%s", scan_name_of(graph, node), graph->ids[node]);
    const int64_t row = navpack_features_find(table, key);
    return row < 0 && graph->scan_count == 1 ? navpack_features_find(table, graph->ids[node]) : row;
}

navpack_status feature_table_check_graph(const navpack_features *table, const nav_graph *graph,
                                         navpack_error *error)
{
    for (int64_t node = 0; node < (int64_t)graph->node_count; node++) {
        if (row_of(table, graph, node) >= 0)
            return NAVPACK_OK;
    }
    error_format(error, NAVPACK_ERROR_DATA,
                 "%s: the table matches none of the graph's nodes: it has keys such as \"%.200s\"",
                 table->path, table->keys[0]);
    if (graph->node_count > 0)
        error_append(error, ", and the graph needs keys such as \"%.100s_%.100s\"",
                     scan_name_of(graph, 0), graph->ids[0]);
    return NAVPACK_ERROR_DATA;
}

static navpack_status find_rows(const navpack_features *table, const nav_graph *graph,
                                const int64_t *nodes, size_t count, int64_t *rows,
                                navpack_error *error)
{
    for (size_t i = 0; i < count; i++) {
        rows[i] = nodes[i] < 0 ? -1 : row_of(table, graph, nodes[i]);
        if (rows[i] < 0 && nodes[i] >= 0)
            return FAIL_DATA(error,
                             "%s: the table has no row for the viewpoint \"%.100s\" of the scan "
                             "\"%.100s\"",
                             table->path, graph->ids[nodes[i]], scan_name_of(graph, nodes[i]));
    }
    return NAVPACK_OK;
}

navpack_status feature_table_read_nodes(navpack_features *table, const nav_graph *graph,
                                        const int64_t *nodes, size_t count, void *out, bool streams,
                                        navpack_error *error)
{
    for (size_t first = 0; first < count; first += ROWS_AT_ONCE) {
        int64_t rows[ROWS_AT_ONCE];
        const size_t some = MIN(count - first, ROWS_AT_ONCE);
        TRY(find_rows(table, graph, nodes + first, some, rows, error));
        TRY(copy_rows(table, rows, some, (char *)out + first * table->row_bytes, streams, error));
    }
    return NAVPACK_OK;
}

navpack_status navpack_features_read_nodes(navpack_features *table, const navpack_graph *graph,
                                           const int64_t *nodes, size_t count, void *out,
                                           navpack_error *error)
{
    TRY(graph_check_nodes(&graph->net, nodes, count, error));
    return feature_table_read_nodes(table, &graph->net, nodes, count, out,
                                    feature_output_streams(count * table->row_bytes), error);
}
