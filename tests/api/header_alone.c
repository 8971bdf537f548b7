/* Compiled once for each public header, which must need no other before it. */
#include HEADER
