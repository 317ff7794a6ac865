/* atom.h - interned, reference-counted strings.
 *
 * An atom is an ordinary C string, and two atoms are equal exactly when their addresses are. It
 * lives while anyone holds a reference. Most references are held by an arena (arena_atom), which
 * releases them when it is freed. The table is process-wide and for one thread. Addresses vary
 * between runs, so order atoms with strcmp.
 */
#pragma once

#include <stddef.h>

typedef const char *atom;

/* Each returns a new reference. */
atom atom_intern(const char *string);
atom atom_intern_bytes(const char *bytes, size_t length);
/* These two accept NULL. */
atom atom_retain(atom string);
void atom_release(atom string);
/* Stores a new reference to string (or NULL) in *holder, and releases the one that was there. */
void atom_assign(atom *holder, atom string);

/* The atom with this text, borrowed, or NULL if there is none. */
atom atom_find(const char *string);
size_t atom_count(void);
