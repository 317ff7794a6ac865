/* The true-or-false settings of sections.h. */
#include <assert.h>

#include "dialect/berth/sections.h"

enum {
    MOST_KEYS = 32
};

bool read_switch(struct decoder *decoder, const struct value *mapping, const char *key,
                 bool fallback)
{
    const struct value *value = value_get(mapping, key);

    return value ? read_bool(decoder, value) : fallback;
}

void write_switch(struct arena *arena, struct value *mapping, const char *key, bool truth,
                  bool fallback)
{
    if (truth != fallback)
        value_add_bool(arena, mapping, key, truth);
}

const struct value *read_switches(struct decoder *decoder, const struct value *mapping,
                                  const struct switch_key *switches, const char *const *other_keys,
                                  void *settings)
{
    const char *keys[MOST_KEYS + 1] = {0};
    size_t count = 0;

    for (const struct switch_key *row = switches; row->key; row++) {
        bool *field = (bool *)((char *)settings + row->offset);

        *field = read_switch(decoder, mapping, row->key, *field);
        assert(count < MOST_KEYS);
        keys[count++] = row->key;
    }
    for (; *other_keys; other_keys++) {
        assert(count < MOST_KEYS);
        keys[count++] = *other_keys;
    }
    return read_mapping(decoder, mapping, keys);
}

void write_switches(struct arena *arena, struct value *mapping, const struct switch_key *switches,
                    const void *settings)
{
    for (const struct switch_key *row = switches; row->key; row++)
        value_add_bool(arena, mapping, row->key,
                       *(const bool *)((const char *)settings + row->offset));
}
