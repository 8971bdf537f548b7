#include "cli/cli.h"
#include "reader/pack_handle.h"
#include "report/vocab_export.h"

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder, *format = "json", *output = NULL;
    const pack_option options[] = {{"format", &format, false}, {"output", &output, false}, {0}};
    navpack_pack *pack;
    buffer text = {0};
    TRY(arguments_parse(arguments, options, &folder, error));
    TRY(navpack_pack_open(&pack, folder, error));
    navpack_status status = vocab_export(pack, format, &text, error);
    if (status == NAVPACK_OK)
        status = output_write(output, &text, error);
    buffer_free(&text);
    navpack_pack_close(pack);
    return status;
}

const command command_vocab = {
    .name = "vocab",
    .arguments = "PACK [--format json|txt] [-o FILE]",
    .purpose = "Export the vocabulary",
    .details =
        "Formats:\n"
        "  json  a list of the words; word i has id i + 2, after <UNK> and <PAD> (the default)\n"
        "  txt   the same words, one a line\n\n"
        "Example:\n"
        "  navpack vocab pack --format txt -o words.txt\n",
    .run = run,
};
