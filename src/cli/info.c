/* navpack info: prints a pack's statistics. */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "report/feature_report.h"
#include "report/statistics.h"

static navpack_status describe_table(const char *folder, bool as_json, navpack_error *error)
{
    navpack_features *table;
    buffer text = {0};
    TRY(navpack_features_open(&table, folder, error));
    (as_json ? feature_report_json : feature_report_text)(table, &text);
    const navpack_status status = output_write(NULL, &text, error);
    buffer_free(&text);
    navpack_features_close(table);
    return status;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder, *as_json = NULL, *patch_text = NULL;
    const pack_option options[] = {
        {"json", .value = &as_json, .is_flag = true}, {"patch-size", .value = &patch_text}, {0}};
    int64_t patch_size = 0;
    navpack_pack *pack;
    TRY(arguments_parse(arguments, options, &folder, error));
    TRY(arguments_integer("patch-size", patch_text, 1, &patch_size, error));
    if (feature_table_is_in(folder))
        return describe_table(folder, as_json != NULL, error);
    TRY(navpack_pack_open(&pack, folder, error));
    pack_statistics statistics;
    buffer text = {0};
    navpack_status status = statistics_gather(&statistics, pack, patch_size, error);
    if (status == NAVPACK_OK) {
        (as_json ? statistics_write_json : statistics_write_text)(&statistics, &text);
        status = output_write(NULL, &text, error);
    }
    buffer_free(&text);
    statistics_free(&statistics);
    navpack_pack_close(pack);
    return status;
}

const command command_info = {
    .name = "info",
    .arguments = "PACK [--json] [--patch-size N]",
    .purpose = "Print a pack's counts, lengths, words and mask coverage",
    .details =
        "--patch-size also prints the fraction of N x N patches that a path touches. Use it to\n"
        "set a trainer's class weight. PACK may also be a feature table.\n\n"
        "Example:\n  navpack info pack --patch-size 16\n",
    .run = run,
};
