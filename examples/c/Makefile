# Builds against an installed navpack. If pkg-config does not search its prefix:
#     PKG_CONFIG_PATH=PREFIX/lib/pkgconfig make

PROGRAM = train
CFLAGS ?= -O2 -Wall -Wextra
PKG_CONFIG ?= pkg-config

NAVPACK = $(shell $(PKG_CONFIG) --cflags --libs navpack-reader)

$(PROGRAM): train.c
	$(CC) -std=c11 $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(NAVPACK) -lm

.PHONY: clean
clean:
	$(RM) $(PROGRAM)
