/* navpack vocab: exports a pack's vocabulary, its tokenizer or an embedding table. */
#include <inttypes.h>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "export/embedding.h"
#include "export/vocab_export.h"

static double percent(uint64_t part, uint64_t whole)
{
    return 100.0 * (double)part / (double)MAX(whole, 1);
}

static navpack_status write_embedding(const navpack_pack *pack, const char *vectors, int64_t seed,
                                      const char *output, buffer *npy, navpack_error *error)
{
    embedding_coverage coverage;
    TRY(output_check(output, pack->manifest, vectors, error));
    TRY(embedding_export(pack, vectors, (uint64_t)seed, npy, &coverage, error));
    TRY(output_write(output, npy, error));
    printf("Wrote %s: %" PRId64 " x %zu\nCoverage: %" PRIu64 " of %" PRIu64
           " words (%.1f%%), which make up %.1f%% of the train split's text\n",
           output, navpack_pack_token_count(pack), coverage.dimensions, coverage.words_found,
           coverage.words, percent(coverage.words_found, coverage.words),
           percent(coverage.uses_found, coverage.uses));
    if (pack->manifest->settings.tokenizer.kind == TOKENIZER_WHITESPACE &&
        percent(coverage.words_found, coverage.words) < 90)
        puts("Hint: --tokenizer words builds a pack whose words have no punctuation attached");
    return NAVPACK_OK;
}

static navpack_status write_words(const navpack_pack *pack, const char *format, const char *output,
                                  buffer *text, navpack_error *error)
{
    TRY(output_check(output, pack->manifest, NULL, error));
    TRY(vocab_export(pack, format, output_is_terminal(output), text, error));
    return output_write(output, text, error);
}

static navpack_status check_has_words(const navpack_pack *pack, const char *format,
                                      navpack_error *error)
{
    const bool needs_rules = format && strcmp(format, "tokenizer") == 0;
    if (pack->manifest->settings.tokenizer.kind == TOKENIZER_GIVEN &&
        (needs_rules || vocabulary_size(&pack->words) == 0))
        return FAIL_USAGE(error,
                          "%s: its token ids were given, so it has no %s; use that of the model "
                          "that they are for",
                          pack->manifest->folder, needs_rules ? "tokenizer" : "vocabulary");
    return NAVPACK_OK;
}

static navpack_status run(char **arguments, navpack_error *error)
{
    const char *folder, *format = NULL, *output = NULL, *vectors = NULL, *seed_text = NULL;
    const pack_option options[] = {{"format", .value = &format},
                                   {"output", .value = &output},
                                   {"embedding-file", .value = &vectors},
                                   {"seed", .value = &seed_text},
                                   {0}};
    int64_t seed = 0;
    TRY(arguments_parse(arguments, options, &folder, error));
    TRY(arguments_integer("seed", seed_text, 0, &seed, error));
    if (vectors && (format || !output || strcmp(output, "-") == 0))
        return FAIL_USAGE(error, "--embedding-file takes -o FILE.npy, and no --format");

    navpack_pack *pack;
    buffer bytes = {0};
    TRY(navpack_pack_open(&pack, folder, error));
    navpack_status status = check_has_words(pack, format, error);
    if (status == NAVPACK_OK)
        status = vectors ? write_embedding(pack, vectors, seed, output, &bytes, error)
                         : write_words(pack, format ? format : "json", output, &bytes, error);
    buffer_free(&bytes);
    navpack_pack_close(pack);
    return status;
}

const command command_vocab = {
    .name = "vocab",
    .arguments = "PACK [--format FORMAT | --embedding-file FILE [--seed N]] [-o FILE]",
    .purpose = "Export the vocabulary, a tokenizer or an embedding table",
    .details =
        "Formats:\n"
        "  json       (default) a list of the words; word i has id i + 2, or i with WordPiece\n"
        "  txt        the same words, one per line\n"
        "  tsv        id, word and count in train, safe to open in a spreadsheet\n"
        "  tokenizer  a Hugging Face tokenizer.json that produces the pack's ids\n\n"
        "--embedding-file reads GloVe or word2vec text, gzipped or not, and writes a float32\n"
        "NumPy matrix with a row for each id. Words that the file lacks get random rows,\n"
        "which depend on --seed (default: 0).\n\n"
        "Examples:\n"
        "  navpack vocab pack --format txt -o words.txt\n"
        "  navpack vocab pack --embedding-file glove.6B.300d.txt -o table.npy\n",
    .run = run,
};
