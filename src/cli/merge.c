/* navpack merge: joins the shards of a cluster build into a pack. */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/run_builder.h"

static navpack_status parse(navpack_builder *builder, char **arguments, navpack_error *error)
{
    const char *out, *given[3] = {NULL};
    const pack_option options[] = {{"overwrite", .value = &given[0], .is_flag = true},
                                   {"quiet", .value = &given[1], .is_flag = true},
                                   {"threads", .value = &given[2]},
                                   {0}};
    TRY(arguments_parse(arguments, options, &out, error));
    TRY(navpack_builder_set(builder, "out-path", out, error));
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        if (given[i])
            TRY(navpack_builder_set(builder, options[i].name,
                                    options[i].is_flag ? "true" : given[i], error));
    }
    return NAVPACK_OK;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    return run_builder(parse, arguments, true, error);
}

const command command_merge = {
    .name = "merge",
    .arguments = "OUT [--overwrite] [--threads N] [--quiet]",
    .purpose = "Finish a pack from the shards of `navpack build --shard I/N`",
    .details = "The pack has the same bytes as one that a single build would write.\n\n"
               "Example:\n"
               "  for i in 0 1 2; do navpack build workspace pack --shard $i/3; done\n"
               "  navpack merge pack\n",
    .run = run,
};
