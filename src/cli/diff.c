/* navpack diff: lists how two packs differ. */
#include <inttypes.h>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "report/diff.h"

static navpack_status print(const buffer *line, navpack_error *error)
{
    return output_write(NULL, line, error);
}

static navpack_status compare(navpack_pack *const packs[2], navpack_error *error)
{
    diff_summary found;
    TRY(diff_packs(packs[0], packs[1], print, &found, error));
    if (found.renumbered_words > 0) {
        navpack_error warning;
        error_format(&warning, NAVPACK_OK,
                     "%zu words have other ids, so a model trained on one pack would misread the "
                     "other; `navpack build --like` keeps a pack's ids",
                     found.renumbered_words);
        output_warning(warning.message);
    }
    if (found.lines == 0)
        return NAVPACK_OK;
    printf("%" PRIu64 " added, %" PRIu64 " removed, %" PRIu64 " changed\n", found.added,
           found.removed, found.changed);
    return COMMAND_FOUND_DIFFERENCES;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folders[2];
    navpack_pack *packs[2] = {NULL, NULL};
    TRY(arguments_parse_several(arguments, (pack_option[]){{0}}, folders, COUNT_OF(folders),
                                error));
    if (!folders[1])
        return FAIL_USAGE(error, "expected two packs, OLD and NEW; see --help");
    TRY(navpack_pack_open(&packs[0], folders[0], error));
    navpack_status status = navpack_pack_open(&packs[1], folders[1], error);
    if (status == NAVPACK_OK)
        status = compare(packs, error);
    navpack_pack_close(packs[0]);
    navpack_pack_close(packs[1]);
    return status;
}

const command command_diff = {
    .name = "diff",
    .arguments = "OLD NEW",
    .purpose = "List how two packs differ",
    .details =
        "It lists the options and words that differ, and each id that was added, removed or\n"
        "changed, with what changed in it. It compares words and not their ids, and pixels\n"
        "and not how they are stored. If the packs are the same it prints nothing, and\n"
        "otherwise it exits with 1.\n\n"
        "Example:\n"
        "  navpack diff pack new-pack\n",
    .run = run,
};
