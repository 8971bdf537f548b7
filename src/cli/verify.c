/* navpack verify: checks a pack, and lists its damaged files. */
#include "pack/verify.h"

#include "base/number.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "os/resources.h"

static void list_file(const char *name, const navpack_error *fault, void *count)
{
    (void)name;
    puts(fault->message);
    ++*(size_t *)count;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder;
    manifest *pack;
    size_t damaged = 0;
    char size[NUMBER_TEXT_SIZE];
    TRY(arguments_parse(arguments, (pack_option[]){{0}}, &folder, error));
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
    .details = "Lists each damaged or missing file, and exits with status 1 if there are any.\n\n"
               "Example:\n  navpack verify pack\n",
    .run = run,
};
