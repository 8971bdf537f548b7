#include "source/records/unread.h"

#include "pack/split_name.h"
#include "source/path.h"
#include "source/record_text.h"
#include "source/records/record_files.h"
#include "text/string_list.h"

enum { LONGEST_WORD = 31, LONGEST_ENDING = 7 };

void unread_note(buffer *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    string_list_add_message(notes, format, arguments);
    va_end(arguments);
}

static bool is_upper(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static bool is_letter(char letter)
{
    return is_upper(letter) || (letter >= 'a' && letter <= 'z');
}

/* Takes the next run of letters from a name in snake_case or camelCase, in lower case. Empty at the
 * end of the name, or at a slash. */
static const char *next_word(const char **name, char word[LONGEST_WORD + 1])
{
    const char *at = *name;
    size_t length = 0;
    while (*at && *at != '/' && !is_letter(*at))
        at++;
    for (; is_letter(*at) && !(length > 0 && is_upper(*at) && !is_upper(at[-1])); at++) {
        if (length < LONGEST_WORD)
            word[length++] = (char)(is_upper(*at) ? *at - 'A' + 'a' : *at);
    }
    word[length] = '\0';
    *name = at;
    return word;
}

static bool is_one_of(const char *word, const char *const *list)
{
    while (*list && strcmp(*list, word) != 0)
        list++;
    return *list != NULL;
}

static bool has_word(const char *name, const char *const *list)
{
    char word[LONGEST_WORD + 1];
    while (*next_word(&name, word)) {
        if (is_one_of(word, list))
            return true;
    }
    return false;
}

static bool names_held_out_data(const char *name)
{
    static const char *const held_out[] = {
        "val",    "valid",   "validation", "dev",       "test",    "eval",    "unseen", "valset",
        "devset", "testset", "valseen",    "valunseen", "heldout", "holdout", NULL};
    return has_word(name, held_out) && !has_word(name, (const char *const[]){"train", NULL});
}

/* People keep all kinds of work in folders named dev and test, so only validation counts. */
static bool is_in_validation_folder(const char *path)
{
    const char *end = file_base_name(path), *folder = end > path ? end - 1 : end;
    char word[LONGEST_WORD + 1];
    while (folder > path && folder[-1] != '/')
        folder--;
    return end > path && is_one_of(next_word(&folder, word),
                                   (const char *const[]){"val", "valid", "validation", NULL});
}

void unread_note_file_name(const source_file *file, buffer *notes)
{
    const char *split = source_default_split(file), *name = file_base_name(file->path);
    const bool named_by_key = file->member && file->split && split_is_standard(split);
    const bool is_lone = !file->split;
    if (named_by_key || names_held_out_data(split) || (!is_lone && !file->is_part))
        return;
    if (names_held_out_data(name) || (is_lone && is_in_validation_folder(file->path) &&
                                      !has_word(name, (const char *const[]){"train", NULL})))
        unread_note(notes,
                    "the file is named as validation or test data, but its records went to the "
                    "split \"%s\"; give each a \"split\", or build from a folder whose files are "
                    "named after their splits, such as dev.jsonl and val_unseen.jsonl",
                    split);
}

/* A file's name, also in a list, or as Hugging Face writes an image: {"path": NAME}. */
static bool holds_map(const value *item)
{
    item = record_first_item(item) ? record_first_item(item) : item;
    item = value_is(item, VALUE_DICT) ? value_find(item, "path") : item;
    return value_is(item, VALUE_TEXT) && record_file_is_raster(item->text);
}

static bool is_goal_key(const char *key, bool *is_coordinate)
{
    static const char *const nouns[] = {"goal", "target", "destination", "end", NULL};
    static const char *const endings[] = {"",   "position", "pos",         "point", "location",
                                          "xy", "coords",   "coordinates", NULL};
    char word[LONGEST_WORD + 1];
    if (!is_one_of(next_word(&key, word), nouns))
        return false;
    *is_coordinate = is_one_of(next_word(&key, word), (const char *const[]){"x", "lon", NULL});
    return *is_coordinate || is_one_of(word, endings);
}

/* A goal at the path's end says nothing new. */
static bool holds_other_goal(const char *key, const value *item, const point *end)
{
    bool is_coordinate;
    if (!is_goal_key(key, &is_coordinate))
        return false;
    if (is_coordinate)
        return item->kind == VALUE_NUMBER && !value_is_gap(item) &&
               (!end || item->real != end->row);
    buffer points = {0};
    const value lone = {.kind = VALUE_LIST, .count = 1, .items = (value **)&item};
    const bool is_point = path_read(NULL, &lone, 1, &points, NULL) == NAVPACK_OK;
    const point *goal = BUFFER_ITEMS(&points, point);
    const bool differs = is_point && (!end || goal->row != end->row || goal->column != end->column);
    buffer_free(&points);
    return differs;
}

static bool looks_like_file_name(const char *text)
{
    const char *dot = strrchr(text, '.');
    return dot && is_letter(dot[1]) && strlen(dot + 1) <= LONGEST_ENDING && !strchr(dot, ' ');
}

/* Whether there is a file's name within `item`, or a number that lies in `depth` nested lists. */
static bool holds_data(const value *item, int depth)
{
    double quoted;
    if (item->kind == VALUE_TEXT)
        return looks_like_file_name(item->text) ||
               (depth <= 0 && value_finite(item, &quoted, NULL) == NAVPACK_OK);
    if (item->kind == VALUE_NUMBER || item->kind == VALUE_BOOL)
        return depth <= 0;
    const size_t is_dict = item->kind == VALUE_DICT;
    for (size_t i = is_dict; (is_dict || item->kind == VALUE_LIST) && i < item->count;
         i += 1 + is_dict) {
        if (holds_data(item->items[i], depth - !is_dict))
            return true;
    }
    return false;
}

static void note_optional_keys(const value *entry, const record_reading *taken, buffer *notes)
{
    const value *layers = value_peek(entry, "layers"), *arrays = value_peek(entry, ARRAYS_KEY);
    if (layers && !taken->has_layers && holds_data(layers, 2))
        unread_note(notes,
                    "\"layers\" is ignored, since it is not an object of PNG, PGM, PPM or "
                    ".npy files by name, such as {\"rooms\": \"rooms.png\"}; save each layer "
                    "as one of those, or from Python give a NumPy array or a Pillow image");
    if (arrays && !taken->has_arrays && holds_data(arrays, 1))
        unread_note(notes,
                    "\"arrays\" is ignored, since it is not an object of numbers by name, "
                    "such as {\"clip\": [0.1, 0.7]}; text and file names belong in \"meta\"");
}

static bool is_from_dump(const value *entry)
{
    return value_find(entry, "start_position") &&
           (value_find(entry, "mask_pixels") || value_find(entry, "token_ids"));
}

void unread_note_keys(const value *entry, const record_reading *taken, buffer *notes)
{
    static const char *const own_keys[] = {"id",   "split",  "instruction", "instructions", "tags",
                                           "meta", "layers", "arrays",      "path",         NULL};
    if (is_from_dump(entry)) {
        unread_note(notes,
                    "these look like lines of `navpack dump`, whose \"path\" is (row, column) "
                    "on the canvas, but a record's is (x, y), so the routes are transposed; "
                    "pack the original records, or swap each point and remove "
                    "\"start_position\"");
        return;
    }
    note_optional_keys(entry, taken, notes);
    for (size_t i = 0; i < entry->count; i += 2) {
        const char *key = entry->items[i]->text, *rest = key;
        const value *item = entry->items[i + 1];
        char word[LONGEST_WORD + 1];
        if (!taken->has_map && holds_map(item) &&
            !(is_one_of(next_word(&rest, word), own_keys) && !*next_word(&rest, word)))
            unread_note(notes,
                        "\"%.80s\" holds images, but is ignored, so the pack has no maps; if they "
                        "are the maps, rename the key to \"image\", with one for each record",
                        key);
        if (holds_other_goal(key, item, taken->goal))
            unread_note(notes,
                        "\"%.80s\" is ignored: a sample's goal is the last point of its \"path\"; "
                        "%s, or move the key into \"meta\"",
                        key,
                        taken->goal ? "end the path at the goal"
                                    : "give \"path\": [start, goal] to keep it");
    }
}
