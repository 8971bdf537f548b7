/* Rewrites the direction words of an instruction, so that it stays correct when its map is mirrored
 * or rotated. */
#ifndef TEXT_DIRECTIONS_H
#define TEXT_DIRECTIONS_H

#include "text/string_list.h"

/* The default word pairs that mirroring swaps. Each two consecutive strings form a pair. */
extern const string_list_view directions_default_pairs;

/* Appends `text`, rewritten for a map that is first mirrored left to right, if `flipped`, and then
 * rotated by `turns` counterclockwise quarter turns.
 *
 * Mirroring swaps the words of `pairs`, which must be in lower case. If a word is in several pairs,
 * the first pair is used. If `with_compass` is set, compass words change too, with north at the top
 * of the map. Only whole words change, and they keep their capitalisation. */
void directions_rewrite(span text, string_list_view pairs, bool with_compass, bool flipped,
                        int turns, buffer *out);

/* Finds the first street name that starts with a compass word, such as "West 33rd" or "East
 * Houston". Returns those two words, or an empty span if there is none. */
span directions_find_street(span text);

#endif
