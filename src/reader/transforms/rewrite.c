#include "reader/transforms/rewrite.h"

#include "text/directions.h"

static navpack_status retokenize(const reader_config *config, batch_row *row, span text,
                                 tokenized *scratch, navpack_error *error)
{
    /* In a mix, a part may have been cut to fewer tokens than the reader gives. */
    const pack_settings *part = dataset_part(config->samples, row->origin.part)->settings;
    const size_t max_len = (size_t)MIN(config->options.max_len, part->max_len);
    TRY(tokenizer_run(&part->tokenizer, &config->words, text, max_len, scratch, error));
    TRY(row_replace_cell(row, FIELD_INSTRUCTION, &scratch->instruction, error));
    TRY(row_replace_cell(row, FIELD_COMMAND, &scratch->words, error));
    return row_replace_cell(row, FIELD_TOKEN_IDS, &scratch->ids, error);
}

navpack_status rewrite_row(const reader_config *config, batch_row *row, thread_scratch *scratch,
                           navpack_error *error)
{
    const span old = row->cells[FIELD_INSTRUCTION];
    buffer *text = &scratch->rewritten;
    buffer_clear(text);
    directions_rewrite(old, buffer_span(&config->mirror_pairs), config->options.turn_words,
                       row->change.flipped, row->change.turns, text);
    TRY(buffer_status(text, error));
    const bool same = text->size == old.size && memcmp(buffer_text(text), old.data, old.size) == 0;
    return same ? NAVPACK_OK : retokenize(config, row, buffer_span(text), &scratch->text, error);
}
