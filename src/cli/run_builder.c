#include "cli/run_builder.h"

#include "cli/progress.h"
#include "cli/summary.h"

static navpack_status run_and_report(navpack_builder *builder, bool merging, navpack_error *error)
{
    const build_options *options = &builder->options;
    progress_bar bar = progress_start(options->quiet);
    navpack_builder_on_progress(builder, progress_report, &bar);
    const navpack_status status = merging ? navpack_builder_merge(builder, NULL, error)
                                          : navpack_builder_run(builder, NULL, NULL, error);
    navpack_builder_on_progress(builder, NULL, NULL);
    progress_clear(&bar);
    TRY(status);
    summary_print(&builder->result, options);
    return NAVPACK_OK;
}

navpack_status run_builder(builder_parser parse, char **arguments, bool merging,
                           navpack_error *error)
{
    navpack_builder *builder = navpack_builder_new();
    navpack_status status = builder ? parse(builder, arguments, error) : FAIL_MEMORY(error);
    if (status == NAVPACK_OK)
        status = run_and_report(builder, merging, error);
    navpack_builder_free(builder);
    return status;
}
