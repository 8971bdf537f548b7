/* navpack show: draws one sample as a PNG, or writes an HTML report on a pack. */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "codec/json_write.h"
#include "report/overlay.h"
#include "report/page.h"

typedef struct request {
    const char *output;
    const pack_split *split; /* NULL if --split was not given */
    int64_t index;           /* negative if --index was not given */
    int64_t patch_size;
} request;

static navpack_status show_picture(const manifest *pack, const request *settings,
                                   navpack_error *error)
{
    const pack_split *split = settings->split;
    for (size_t i = 0; !split && i < pack->split_count; i++)
        split = pack->splits[i].samples > 0 ? &pack->splits[i] : NULL;
    if (!split)
        return FAIL_DATA(error, "%s: the pack has no samples", pack->folder);
    overlay picture = {0};
    navpack_status status = overlay_make(
        pack, &(overlay_request){.split = split, .sample = (uint64_t)MAX(settings->index, 0)},
        &picture, error);
    if (status == NAVPACK_OK)
        status = output_write(settings->output, &picture.png, error);
    if (status == NAVPACK_OK) {
        buffer line = {0};
        json_text(&(json_writer){.out = &line}, NULL, picture.instruction);
        printf("Wrote %s: %s\n", settings->output, buffer_text(&line));
        buffer_free(&line);
    }
    overlay_free(&picture);
    return status;
}

static navpack_status show_page(const navpack_pack *pack, const request *settings,
                                navpack_error *error)
{
    pack_statistics statistics;
    buffer page = {0};
    navpack_status status = statistics_gather(&statistics, pack, settings->patch_size, error);
    if (status == NAVPACK_OK)
        status = page_write(&statistics, settings->split, settings->index, &page, error);
    if (status == NAVPACK_OK)
        status = output_write(settings->output, &page, error);
    if (status == NAVPACK_OK)
        printf("Wrote %s\n", settings->output);
    buffer_free(&page);
    statistics_free(&statistics);
    return status;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder, *split = NULL, *index = NULL, *patch_size = NULL;
    request settings = {.output = "", .index = -1};
    const pack_option options[] = {{"split", &split, false},
                                   {"index", &index, false},
                                   {"patch-size", &patch_size, false},
                                   {"output", &settings.output, false},
                                   {0}};
    TRY(arguments_parse(arguments, options, &folder, error));
    TRY(arguments_integer("index", index, 0, &settings.index, error));
    TRY(arguments_integer("patch-size", patch_size, 1, &settings.patch_size, error));
    const bool is_picture = file_has_suffix(settings.output, ".png");
    if (!is_picture && !file_has_suffix(settings.output, ".html") &&
        !file_has_suffix(settings.output, ".htm"))
        return FAIL_USAGE(error, "give -o FILE.png for one sample, or -o FILE.html for the report");

    navpack_pack *pack;
    TRY(navpack_pack_open(&pack, folder, error));
    navpack_status status = output_check(settings.output, pack->manifest, NULL, error);
    if (status == NAVPACK_OK && split)
        status = manifest_find_split(pack->manifest, split, &settings.split, error);
    if (status == NAVPACK_OK)
        status = is_picture ? show_picture(pack->manifest, &settings, error)
                            : show_page(pack, &settings, error);
    navpack_pack_close(pack);
    return status;
}

const command command_show = {
    .name = "show",
    .arguments = "PACK [--split NAME] [--index N] [--patch-size N] -o FILE.png|FILE.html",
    .purpose = "Draw a sample over its map, or write a report on the whole pack",
    .details = "A PNG shows one sample: by default the first of the train split.\n"
               "An HTML page has the statistics of `navpack info` and a gallery of samples.\n"
               "--split limits the gallery to one split, and --index sets its first sample.\n\n"
               "Examples:\n"
               "  navpack show pack --split dev --index 7 -o sample.png\n"
               "  navpack show pack -o report.html\n",
    .run = run,
};
