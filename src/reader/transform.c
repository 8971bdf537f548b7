#include "reader/transform.h"

#include "reader/transforms/crop.h"
#include "reader/transforms/orient.h"
#include "reader/transforms/redraw.h"
#include "reader/transforms/rewrite.h"
#include "reader/transforms/shrink.h"
#include "reader/transforms/truncate.h"

navpack_status transform_row(const reader_config *config, batch_row *row, thread_scratch *scratch,
                             navpack_error *error)
{
    const schema *columns = config->samples->schema;
    row->to_canvas = affine_scaling(config->divisor, config->divisor);
    row->pixel_change = config->crops ? (orientation){0} : row->change;
    if (config->crops)
        crop_row(config, row);
    if (config->divisor > 1)
        shrink_row(columns, row, config->divisor);
    if (config->redraws)
        TRY(redraw_row(&config->mask, row, scratch, error));
    if (config->options.max_len < config->samples->settings->max_len)
        truncate_row(config->samples, row, (size_t)config->options.max_len);
    if (orientation_is_identity(row->change))
        return NAVPACK_OK;
    if (!config->crops)
        orient_row(columns, row, config->mask.size);
    return rewrite_row(config, row, scratch, error);
}
