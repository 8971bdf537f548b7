#include "raster/bilinear.h"

static inline void sample(uint8_t *out, const bilinear_row *line, size_t channels)
{
    const region part = *line->part;
    const int32_t last_row = (part.covers.bottom - part.covers.top - 1) * BILINEAR_ONE;
    const int32_t last_column = (part.covers.right - part.covers.left - 1) * BILINEAR_ONE;
    for (size_t i = 0; i < line->count; i++) {
        const int32_t row = CLAMP((int32_t)(line->row + line->downs[i]), 0, last_row);
        const int32_t column = CLAMP((int32_t)(line->column + line->acrosses[i]), 0, last_column);
        const int32_t down = row % BILINEAR_ONE, across = column % BILINEAR_ONE;
        const int32_t both = (down * across + BILINEAR_ONE / 2) / BILINEAR_ONE;
        const uint8_t *upper = part.pixels + (size_t)(row / BILINEAR_ONE) * part.stride +
                               (size_t)(column / BILINEAR_ONE) * channels;
        const uint8_t *lower = upper + part.stride;
        for (size_t c = 0; c < channels; c++) {
            const int32_t sum = upper[c] * (BILINEAR_ONE - down - across + both) +
                                upper[c + channels] * (across - both) + lower[c] * (down - both) +
                                lower[c + channels] * both;
            *out++ = (uint8_t)((sum + BILINEAR_ONE / 2) >> BILINEAR_BITS);
        }
    }
}

void bilinear_sample(uint8_t *out, const bilinear_row *line)
{
    switch (line->part->pixel_bytes) {
    case 1: sample(out, line, 1); break;
    case 3: sample(out, line, 3); break;
    default: sample(out, line, 4); break;
    }
}
