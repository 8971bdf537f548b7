/* Rewrites the words of an instruction that a turn or a mirroring of its map makes untrue. */
#ifndef TEXT_DIRECTIONS_H
#define TEXT_DIRECTIONS_H

#include "base/buffer.h"

/* The pairs that a mirroring swaps unless others are given, as text/words.h has them. */
extern const span directions_default_pairs;

/* Appends `text` as it reads once its map is mirrored left to right, if `flipped`, and then turned
 * counterclockwise. North is the map's top. `pairs` are in lower case; a word that is in several
 * goes by the first. Only whole words change, and they keep their capitals. */
void directions_rewrite(span text, span pairs, bool with_compass, bool flipped, int turns,
                        buffer *out);

/* Finds the first street name that has a compass word, such as "West 33rd" or "East Houston".
 * Returns its two words, or an empty span. */
span directions_find_street(span text);

#endif
