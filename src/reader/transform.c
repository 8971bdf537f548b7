#include "reader/transform.h"

#include "reader/transforms/orient.h"
#include "reader/transforms/redraw.h"
#include "reader/transforms/rewrite.h"
#include "reader/transforms/shrink.h"
#include "reader/transforms/truncate.h"

navpack_status transform_row(const reader_config *config, batch_row *row, thread_scratch *scratch,
                             navpack_error *error)
{
    const schema *columns = config->samples->schema;
    if (config->divisor > 1)
        shrink_row(columns, row, config->divisor);
    if (config->redraws)
        TRY(redraw_row(&config->mask, row, scratch, error));
    if (config->options.max_len < config->samples->settings->max_len)
        truncate_row(config->samples, row, (size_t)config->options.max_len);
    if (orientation_is_identity(row->change))
        return NAVPACK_OK;
    orient_row(columns, row, config->mask.size);
    return rewrite_row(config, row, scratch, error);
}
