#include "base/atom.h"

#include <string.h>

#include "base/alloc.h"
#include "base/bytes.h"
#include "base/map.h"
#include "base/util.h"

struct interned {
    size_t references;
    size_t length;
    char text[];
};

enum {
    RECENT_BITS = 10
};

static struct map table;
/* Objects repeat the strings of those just before them, which are found here for less. */
static struct interned *recent[1 << RECENT_BITS];

static struct interned **recent_slot(const char *bytes, size_t length)
{
    uint64_t sample = length;

    if (length >= 8)
        sample += 31 * bytes_load(bytes, 8) + bytes_load(bytes + length - 8, 8);
    for (size_t i = 0; length < 8 && i < length; i++)
        sample = sample << 8 | (unsigned char)bytes[i];
    sample ^= sample >> 32;
    return &recent[sample * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
}

static struct interned *find_or_add(const char *bytes, size_t length)
{
    struct interned *entry = map_get_bytes(&table, bytes, length);

    if (!entry) {
        entry = xmalloc(sizeof(*entry) + length + 1);
        entry->references = 0;
        entry->length = length;
        memcpy(entry->text, bytes, length);
        entry->text[length] = '\0';
        map_put_bytes(&table, entry->text, length, entry);
    }
    return entry;
}

atom atom_intern(const char *string)
{
    return atom_intern_bytes(string, strlen(string));
}

atom atom_intern_bytes(const char *bytes, size_t length)
{
    struct interned **slot = recent_slot(bytes, length);

    if (!*slot || (*slot)->length != length || !bytes_equal((*slot)->text, bytes, length))
        *slot = find_or_add(bytes, length);
    (*slot)->references++;
    return (*slot)->text;
}

atom atom_retain(atom string)
{
    if (string)
        CONTAINER_OF(string, struct interned, text)->references++;
    return string;
}

void atom_release(atom string)
{
    if (!string)
        return;

    struct interned *entry = CONTAINER_OF(string, struct interned, text);

    if (--entry->references == 0) {
        *recent_slot(entry->text, entry->length) = NULL;
        map_remove_bytes(&table, entry->text, entry->length);
        free(entry);
    }
}

void atom_assign(atom *holder, atom string)
{
    atom_retain(string);
    atom_release(*holder);
    *holder = string;
}

atom atom_find(const char *string)
{
    const struct interned *entry = map_get_string(&table, string);

    return entry ? entry->text : NULL;
}

size_t atom_count(void)
{
    return table.count;
}
