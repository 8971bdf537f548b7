#include "source/records/unread.h"

#include "pack/split_name.h"
#include "source/path.h"
#include "source/record_text.h"
#include "source/records/record_files.h"

enum { MAX_WORD_LENGTH = 31, MAX_ENDING_LENGTH = 7 };

void unread_note(string_list *notes, const char *format, ...)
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

/* Copies the next word of a snake_case or camelCase name to `word`, in lower case, and advances
 * `*name` past it. Returns `word`, which is empty at the end of the name or at a slash. */
static const char *next_word(const char **name, char word[MAX_WORD_LENGTH + 1])
{
    const char *next = *name;
    size_t length = 0;
    while (*next && *next != '/' && !is_letter(*next))
        next++;
    for (; is_letter(*next) && !(length > 0 && is_upper(*next) && !is_upper(next[-1])); next++) {
        if (length < MAX_WORD_LENGTH)
            word[length++] = (char)(is_upper(*next) ? *next - 'A' + 'a' : *next);
    }
    word[length] = '\0';
    *name = next;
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
    char word[MAX_WORD_LENGTH + 1];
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

/* Folders named "dev" and "test" hold all kinds of work, so only a folder that is named for
 * validation counts. */
static bool is_in_validation_folder(const char *path)
{
    const char *end = file_base_name(path), *folder = end > path ? end - 1 : end;
    char word[MAX_WORD_LENGTH + 1];
    while (folder > path && folder[-1] != '/')
        folder--;
    return end > path && is_one_of(next_word(&folder, word),
                                   (const char *const[]){"val", "valid", "validation", NULL});
}

void unread_note_file_name(const source_file *file, string_list *notes)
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

/* Returns true if `item` is the name of an image file. The name may also be the first item of a
 * list, or be written as Hugging Face writes an image: {"path": NAME}. */
static bool holds_map(const value *item)
{
    item = record_first_item(item) ? record_first_item(item) : item;
    item = value_is(item, VALUE_DICT) ? value_find(item, "path") : item;
    return value_is(item, VALUE_TEXT) && record_file_is_raster(item->text);
}

/* Returns true for a key such as "goal" or "targetPosition". Sets `*is_coordinate` for a key that
 * holds only the first coordinate, such as "goal_x". */
static bool is_goal_key(const char *key, bool *is_coordinate)
{
    static const char *const nouns[] = {"goal", "target", "destination", "end", NULL};
    static const char *const endings[] = {"",   "position", "pos",         "point", "location",
                                          "xy", "coords",   "coordinates", NULL};
    char word[MAX_WORD_LENGTH + 1];
    if (!is_one_of(next_word(&key, word), nouns))
        return false;
    *is_coordinate = is_one_of(next_word(&key, word), (const char *const[]){"x", "lon", NULL});
    return *is_coordinate || is_one_of(word, endings);
}

/* Returns true if the key holds a goal that differs from `end`, the path's last point. A goal at
 * the end of the path is not lost, so it needs no warning. */
static bool holds_other_goal(const char *key, const value *item, const point *end)
{
    bool is_coordinate;
    if (!is_goal_key(key, &is_coordinate))
        return false;
    if (is_coordinate)
        return item->kind == VALUE_NUMBER && !value_is_null_or_nan(item) &&
               (!end || item->real != end->row);
    buffer points = {0};
    const value one_point = {.kind = VALUE_LIST, .count = 1, .items = (value **)&item};
    const bool is_point = path_read(NULL, &one_point, 1, &points, NULL) == NAVPACK_OK;
    const point *goal = BUFFER_ITEMS(&points, point);
    const bool differs = is_point && (!end || goal->row != end->row || goal->column != end->column);
    buffer_free(&points);
    return differs;
}

static bool looks_like_file_name(const char *text)
{
    const char *dot = strrchr(text, '.');
    return dot && is_letter(dot[1]) && strlen(dot + 1) <= MAX_ENDING_LENGTH && !strchr(dot, ' ');
}

/* Returns true if `item` contains a file's name, or a number within at least `depth` nested
 * lists. */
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

static void note_optional_keys(const value *entry, const record_reading *taken, string_list *notes)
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

void unread_note_keys(const value *entry, const record_reading *taken, string_list *notes)
{
    static const char *const known_keys[] = {"id",   "split", "instruction", "instructions",
                                             "tags", "meta",  "layers",      "arrays",
                                             "path", NULL};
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
        char word[MAX_WORD_LENGTH + 1];
        if (!taken->has_map && holds_map(item) &&
            !(is_one_of(next_word(&rest, word), known_keys) && !*next_word(&rest, word)))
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
