/* navpack verify: checks a pack or a feature table, and lists what is damaged. */
#include "pack/verify.h"

#include "base/number.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "os/resources.h"
#include "report/feature_report.h"

static void list_file(const char *name, const navpack_error *fault, void *count)
{
    (void)name;
    puts(fault->message);
    ++*(size_t *)count;
}

static navpack_status verify_table(const char *folder, navpack_error *error)
{
    navpack_features *table;
    buffer lines = {0};
    size_t damaged;
    char size[NUMBER_TEXT_SIZE];
    TRY(navpack_features_open(&table, folder, error));
    navpack_status status = feature_report_damage(table, &lines, &damaged, error);
    if (status == NAVPACK_OK && damaged == 0)
        buffer_format(&lines, "%s is intact: %s checked\n", folder,
                      number_format_bytes(size, table->file_bytes));
    if (status == NAVPACK_OK)
        status = output_write(NULL, &lines, error);
    buffer_free(&lines);
    navpack_features_close(table);
    TRY(status);
    fflush(stdout);
    return damaged == 0 ? NAVPACK_OK
                        : FAIL_DATA(error, "%s: %zu %s damaged; convert the features again", folder,
                                    damaged, damaged == 1 ? "row is" : "rows are");
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder;
    manifest *pack;
    size_t damaged = 0;
    char size[NUMBER_TEXT_SIZE];
    TRY(arguments_parse(arguments, (pack_option[]){{0}}, &folder, error));
    if (feature_table_is_in(folder))
        return verify_table(folder, error);
    TRY(manifest_load(&pack, folder, error));
    const verify_listener listener = {.damaged = list_file, .context = &damaged};
    const navpack_status status = verify_pack(pack, cpu_count(), &listener, error);
    number_format_bytes(size, manifest_pack_bytes(pack));
    manifest_free(pack);
    TRY(status);
    fflush(stdout);
    if (damaged > 0)
        return FAIL_DATA(
            error, "%s: %zu %s damaged or missing; `navpack build --overwrite` repairs the pack",
            folder, damaged, damaged == 1 ? "file is" : "files are");
    printf("%s is intact: %s checked\n", folder, size);
    return NAVPACK_OK;
}

const command command_verify = {
    .name = "verify",
    .arguments = "PACK",
    .purpose = "Check every checksum and reference in a pack",
    .details = "Lists each damaged or missing file, and exits with status 1 if there are any.\n"
               "PACK may also be a feature table, whose damaged rows are listed.\n\n"
               "Example:\n  navpack verify pack\n",
    .run = run,
};
