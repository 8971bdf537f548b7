#include "base/number.h"
#include "cli/cli.h"
#include "decode/json_write.h"
#include "pack/manifest.h"

static void write_json(const manifest *pack, buffer *out)
{
    char digits[DIGEST_TEXT_SIZE];
    json_writer json = {.out = out, .spread = 2};
    json_open(&json, NULL, '{');
    json_text(&json, "id", digest_format(digits, pack->id));
    json_integer(&json, "version", FORMAT_VERSION);
    json_open(&json, "splits", '{');
    for (size_t i = 0; i < pack->split_count; i++)
        json_count(&json, pack->splits[i].name, pack->splits[i].samples);
    json_close(&json, '}');
    json_count(&json, "maps", pack->map_count);
    json_count(&json, "bytes", manifest_data_bytes(pack) + strlen(pack->text));
    json_value(&json, "options", pack->options);
    json_value(&json, "counts", pack->counts);
    json_close(&json, '}');
    buffer_put_char(out, '\n');
}

static void write_members(const char *heading, const value *dict, buffer *out)
{
    buffer_format(out, "%s\n", heading);
    for (size_t i = 0; i < dict->count; i += 2) {
        buffer_format(out, "  %-20s", dict->items[i]->text);
        json_value(&(json_writer){.out = out}, NULL, dict->items[i + 1]);
        buffer_put_char(out, '\n');
    }
}

static void write_text(const manifest *pack, buffer *out)
{
    char digits[DIGEST_TEXT_SIZE], number[NUMBER_TEXT_SIZE];
    buffer_format(out, "Pack %s, %s\nSplits\n", digest_format(digits, pack->id),
                  number_format_bytes(number, manifest_data_bytes(pack) + strlen(pack->text)));
    for (size_t i = 0; i < pack->split_count; i++)
        buffer_format(out, "  %-20s%s\n", pack->splits[i].name,
                      number_format_count(number, pack->splits[i].samples));
    write_members("Counts", pack->counts, out);
    write_members("Options", pack->options, out);
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder, *as_json = NULL;
    manifest *pack;
    buffer text = {0};
    TRY(arguments_parse(arguments, (pack_option[]){{"json", &as_json, true}, {0}}, &folder, error));
    TRY(manifest_load(&pack, folder, error));
    (as_json ? write_json : write_text)(pack, &text);
    const navpack_status status = output_write(NULL, &text, error);
    buffer_free(&text);
    manifest_free(pack);
    return status;
}

const command command_info = {
    .name = "info",
    .arguments = "PACK [--json]",
    .purpose = "Describe a pack",
    .details = "Example:\n  navpack info pack --json\n",
    .run = run,
};
