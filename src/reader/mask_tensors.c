#include "reader/mask_tensors.h"

static int64_t side_of(const reader_config *config, const output *tensor)
{
    return config->mask.size / (tensor->kind == OUTPUT_PATCHES ? config->options.patch_size : 1);
}

navpack_status mask_tensors_reserve(batch_draft *draft, navpack_error *error)
{
    const reader_config *config = draft->context->config;
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (!output_is_mask(tensor))
            continue;
        const int64_t side = side_of(config, tensor);
        const navpack_tensor form = {
            .dtype = NAVPACK_UINT8, 3, {(int64_t)draft->row_count, side, side}};
        TRY(batch_draft_add_large(draft, tensor, form, error));
    }
    return NAVPACK_OK;
}

void mask_tensors_fill(const batch_draft *draft, size_t row)
{
    const reader_config *config = draft->context->config;
    const batch_row *sample = &draft->rows[row];
    FOR_EACH_OUTPUT (tensor, &config->outputs) {
        if (!output_is_mask(tensor))
            continue;
        const size_t side = (size_t)side_of(config, tensor);
        const span runs = sample->cells[tensor->field];
        uint8_t *out = (uint8_t *)*batch_draft_data(draft, tensor) + row * side * side;
        if (tensor->kind == OUTPUT_PATCHES) {
            mask_runs_patches(runs, config->mask.size, config->options.patch_size,
                              sample->pixel_change, out);
            continue;
        }
        if (draft->streams)
            config->kernels.clear_out(out, side * side);
        else
            memset(out, 0, side * side);
        mask_runs_expand(runs, config->mask.size, sample->pixel_change, out);
    }
}
