#include "build/config.h"

#include <yaml.h>

#include "codec/text_file.h"

typedef struct listener {
    config_visitor visit;
    void *context;
} listener;

static const char *text_of(const yaml_node_t *node)
{
    return (const char *)node->data.scalar.value;
}

static bool is_null(const yaml_node_t *node)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strcmp(text_of(node), spellings[i]) == 0)
            return node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    }
    return false;
}

static navpack_status apply_pair(const listener *target, const yaml_node_t *key,
                                 const yaml_node_t *item, navpack_error *error)
{
    if (key->type != YAML_SCALAR_NODE)
        return FAIL_USAGE(error, "expected an option's name");
    /* A config file saved by the trainer lists the files it was made from. Ignore that list. */
    if (strcmp(text_of(key), "cfg") == 0)
        return NAVPACK_OK;
    if (item->type != YAML_SCALAR_NODE)
        return FAIL_USAGE(error, "%.80s: expected one value, found a list or a mapping",
                          text_of(key));
    if (strlen(text_of(item)) != item->data.scalar.length)
        return FAIL_USAGE(error, "%.80s: the value holds a NUL character", text_of(key));
    return target->visit(text_of(key), is_null(item) ? NULL : text_of(item), target->context,
                         error);
}

static navpack_status apply_document(const listener *target, yaml_document_t *document,
                                     navpack_error *error)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    if (root->type == YAML_SCALAR_NODE && is_null(root))
        return NAVPACK_OK;
    if (root->type != YAML_MAPPING_NODE)
        return FAIL_USAGE(error, "expected lines such as \"batch_size: 64\"");
    const yaml_node_pair_t *end = root->data.mapping.pairs.top;
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair < end; pair++) {
        const yaml_node_t *key = yaml_document_get_node(document, pair->key);
        TRY_AT(apply_pair(target, key, yaml_document_get_node(document, pair->value), error), error,
               "line %zu", key->start_mark.line + 1);
    }
    return NAVPACK_OK;
}

static navpack_status fail_syntax(const yaml_parser_t *parser, span text, navpack_error *error)
{
    if (parser->error == YAML_MEMORY_ERROR)
        return FAIL_MEMORY(error);
    if (parser->error == YAML_READER_ERROR)
        return FAIL_USAGE(error, "byte %zu: %s; save the file as UTF-8", parser->problem_offset,
                          parser->problem);
    const bool has_tab_or_nbsp =
        memchr(text.data, '\t', text.size) || memmem(text.data, text.size, "\xc2\xa0", 2);
    return FAIL_USAGE(
        error, "line %zu: not valid YAML: %s%s", parser->problem_mark.line + 1, parser->problem,
        has_tab_or_nbsp ? "; replace the file's tabs and no-break spaces by spaces" : "");
}

/* A YAML file may hold several documents, which are applied in order. */
static navpack_status apply_documents(const listener *target, span text, navpack_error *error)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return FAIL_MEMORY(error);
    yaml_parser_set_input_string(&parser, text.data, text.size);
    navpack_status status = NAVPACK_OK;
    while (status == NAVPACK_OK) {
        yaml_document_t document;
        if (!yaml_parser_load(&parser, &document)) {
            status = fail_syntax(&parser, text, error);
            break;
        }
        status = yaml_document_get_root_node(&document) ? apply_document(target, &document, error)
                                                        : NAVPACK_END;
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

navpack_status config_read(const char *path, config_visitor visit, void *context,
                           navpack_error *error)
{
    buffer text = {0};
    navpack_status status = text_file_read(path, &text, error);
    if (status == NAVPACK_OK) {
        status = apply_documents(&(listener){visit, context}, buffer_span(&text), error);
        if (status != NAVPACK_OK)
            error_prefix(error, "%s", path);
    }
    buffer_free(&text);
    return text_file_explain(path, status, error);
}
