#include "reader/new_rasters.h"

#include "codec/layer.h"

static void keep(new_rasters *self, size_t place, const image *full)
{
    self->pyramids[place].levels[0] = *full;
    self->names[place] = (tiles_name){{{(uint8_t)place}}, full->height, full->width};
}

static navpack_status load_map(new_rasters *self, const pack_settings *pack,
                               const navpack_input *input, span *cells, navpack_error *error)
{
    image given, original = {.channels = pack->channels}, fitted;
    if (input->image_path) {
        TRY(file_read(input->image_path, self->files, error));
        TRY_AT(fit_decode(buffer_span(self->files), &self->fitting, &original, error), error, "%s",
               input->image_path);
    } else {
        TRY(fit_describe(input->pixels, input->width, input->height, input->channels, &given,
                         error));
        TRY(fit_channels(&given, &self->fitting, &original, error));
    }
    TRY(fit_canvas(&original, pack->fit, pack->mask.size, &self->fitting, &fitted, error));
    frame_set_map(&self->ground, original.width, original.height);
    keep(self, 0, &original);
    cells[FIELD_MAP] = (span){fitted.pixels, image_bytes(&fitted)};
    cells[FIELD_TILES] = (span){self->names, sizeof *self->names};
    return NAVPACK_OK;
}

static navpack_status load_layer(new_rasters *self, const navpack_layer *given,
                                 const layer_form *wanted, size_t place, navpack_error *error)
{
    layer found;
    if (given->path) {
        TRY(file_read(given->path, &self->files[place], error));
        TRY_AT(layer_decode(buffer_span(&self->files[place]), &self->memory, &found, error), error,
               "%s", given->path);
    } else {
        TRY(given->array ? layer_of_array(given->array, &found, error)
                         : FAIL_USAGE(error, "it has neither a path nor an array"));
    }
    if (found.dtype != wanted->dtype || found.depth != wanted->depth) {
        error_format(error, NAVPACK_ERROR_USAGE, "it is ");
        layer_form_describe(&(layer_form){.dtype = found.dtype, found.depth}, error);
        error_append(error, ", but in the pack ");
        layer_form_describe(wanted, error);
        error_append(error, "; convert it to that");
        return NAVPACK_ERROR_USAGE;
    }
    keep(self, place, &found.values);
    return frame_add_layer(&self->ground, found.values.width, found.values.height, error);
}

static navpack_status load_layers(new_rasters *self, const schema *columns,
                                  const navpack_layer *layers, navpack_error *error)
{
    for (const navpack_layer *given = layers; given->name; given++) {
        size_t i = 0;
        while (i < columns->layer_count && strcmp(given->name, columns->layers[i].name) != 0)
            i++;
        if (i == columns->layer_count)
            return FAIL_USAGE(error, "the pack has no layer \"%.80s\"", given->name);
        TRY_AT(load_layer(self, given, &columns->layers[i], 1 + i, error), error,
               "the layer \"%s\"", given->name);
    }
    for (size_t i = 0; i < columns->layer_count; i++) {
        if (self->names[1 + i].width == 0)
            return FAIL_USAGE(error, "the layer \"%s\" is missing; give all of the pack's, or none",
                              columns->layers[i].name);
    }
    return NAVPACK_OK;
}

navpack_status new_rasters_load(new_rasters *self, const manifest *pack, const navpack_input *input,
                                span *cells, navpack_error *error)
{
    if (input->image_path || input->pixels)
        TRY(load_map(self, &pack->settings, input, cells, error));
    if (!input->layers || !input->layers->name)
        return NAVPACK_OK;
    cells[FIELD_LAYERS] = (span){self->names + 1, pack->schema.layer_count * sizeof *self->names};
    return load_layers(self, &pack->schema, input->layers, error);
}

navpack_status new_rasters_complete_map(new_rasters *self, navpack_error *error)
{
    const image full = self->pyramids->levels[0];
    return pyramid_make(self->pyramids, &full, pyramid_level_count(&full), error);
}

void new_rasters_free(new_rasters *self)
{
    for (size_t i = 0; i < COUNT_OF(self->files); i++)
        buffer_free(&self->files[i]);
    buffer_free(&self->pyramids->smaller);
    fit_scratch_free(&self->fitting);
    arena_free(&self->memory);
}
