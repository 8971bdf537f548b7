#include "reader/feature_tensors.h"

navpack_status feature_tensors_open(reader_config *config, navpack_error *error)
{
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (tensor->kind != OUTPUT_FEATURES)
            continue;
        navpack_features **table = &config->tables[tensor->table];
        TRY(navpack_features_open(table, config->options.features[2 * tensor->table + 1], error));
        TRY(dataset_load_graph(config->samples, &config->graph, error));
        TRY(feature_table_check_graph(*table, config->graph, error));
    }
    return NAVPACK_OK;
}

static size_t count_nodes(const span *cells)
{
    return cells[FIELD_NODES].size / sizeof(int64_t);
}

/* A caller's allocator must run on the caller's thread, before the pool has loaded any row. So that
 * thread reads the routes too, to learn how much memory they need. */
static navpack_status measure_routes(batch_draft *draft, dataset_cursor *cursor,
                                     navpack_error *error)
{
    const bool wanted[MAX_FIELDS] = {[FIELD_NODES] = true};
    span cells[MAX_FIELDS];
    draft->route_width = draft->context->config->static_points;
    for (batch_row *row = draft->rows; row < draft->rows + draft->row_count; row++) {
        arena_reset(&row->memory);
        TRY(dataset_read_sample(cursor, row->item.sample, wanted, &row->memory, cells, error));
        draft->route_width = MAX(draft->route_width, count_nodes(cells));
    }
    return NAVPACK_OK;
}

navpack_status feature_tensors_reserve(batch_draft *draft, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    dataset_cursor *cursor = draft->context->scratch[config->options.threads].cursor;
    if (!config->outputs.has_features)
        return NAVPACK_OK;
    const navpack_status status = measure_routes(draft, cursor, error);
    dataset_release_cursor(cursor);
    TRY(status);
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (tensor->kind != OUTPUT_FEATURES)
            continue;
        const navpack_tensor *rows = &config->tables[tensor->table]->form;
        navpack_tensor form = {
            .dtype = rows->dtype, 2, {(int64_t)draft->row_count, (int64_t)draft->route_width}};
        for (int axis = 1; axis < rows->ndim; axis++)
            form.shape[form.ndim++] = rows->shape[axis];
        TRY(batch_draft_add_large(draft, tensor, form, error));
    }
    return NAVPACK_OK;
}

void feature_tensors_fit(batch_draft *draft)
{
    draft->route_width = draft->context->config->static_points;
    for (size_t row = 0; row < draft->row_count; row++)
        draft->route_width = MAX(draft->route_width, count_nodes(draft->rows[row].cells));
    FOR_EACH_OUTPUT (tensor, &draft->context->config->outputs) {
        if (tensor->kind == OUTPUT_FEATURES)
            batch_narrow(draft->batch, tensor->name, (int64_t)draft->route_width);
    }
}

navpack_status feature_tensors_fill(const batch_draft *draft, size_t row, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    const span *cells = draft->rows[row].cells;
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (tensor->kind != OUTPUT_FEATURES)
            continue;
        navpack_features *table = config->tables[tensor->table];
        const size_t bytes = draft->route_width * table->row_bytes;
        const size_t filled = count_nodes(cells) * table->row_bytes;
        const bool streams = feature_output_streams(draft->row_count * bytes);
        uint8_t *out = (uint8_t *)*batch_draft_data(draft, tensor) + row * bytes;
        TRY(feature_table_read_nodes(table, config->graph, cells[FIELD_NODES].data,
                                     count_nodes(cells), out, streams, error));
        if (streams)
            config->kernels.clear_out(out + filled, bytes - filled);
        else
            memset(out + filled, 0, bytes - filled);
    }
    return NAVPACK_OK;
}
