#include "base/atom.h"

#include <string.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/util.h"

struct interned {
    size_t references;
    size_t length;
    char text[];
};

static struct map table;

atom atom_intern(const char *string)
{
    return atom_intern_bytes(string, strlen(string));
}

atom atom_intern_bytes(const char *bytes, size_t length)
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
    entry->references++;
    return entry->text;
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
