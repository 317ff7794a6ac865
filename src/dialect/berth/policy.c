#include "dialect/berth/policy.h"

#include "codec/time.h"
#include "dialect/berth/sections.h"

#define GROUP "berth.dev/"
#define API_VERSION GROUP "v1"
#define KIND "Policy"

/* In the order in which they are read and written. */
#define SECTIONS(ROW)            \
    ROW(scheduler_names_section) \
    ROW(profiles_section)        \
    ROW(root_queue_section)      \
    ROW(queues_section)          \
    ROW(placement_section)       \
    ROW(queue_objects_section)   \
    ROW(admission_section)       \
    ROW(volumes_section)         \
    ROW(shared_gpus_section)     \
    ROW(gangs_section)           \
    ROW(reservation_section)     \
    ROW(preemption_section)

#define DECLARE(name) extern const struct section name;
#define ADDRESS(name) &(name),

SECTIONS(DECLARE)

static const struct section *const sections[] = {SECTIONS(ADDRESS)};

void keep_each(struct config *config, const struct value *container)
{
    VALUE_EACH (child, container)
        config_kept(config, child);
}

millis read_duration(struct decoder *decoder, const struct value *value, millis fallback)
{
    millis duration = fallback;

    if (value && (!value->text || !duration_parse(value->text, &duration) || duration < 0))
        value_fail(value, decoder_fault(decoder), "must be a duration such as 90s, 10m or 1h30m");
    return duration;
}

void write_duration(struct arena *arena, struct value *parent, const char *key, millis duration)
{
    char buffer[TIME_TEXT_SIZE];

    value_add_string(arena, parent, key, duration_format(duration, buffer));
}

void write_atoms(struct arena *arena, struct value *parent, const char *key,
                 const struct atoms *atoms)
{
    struct value *list = value_add_array(arena, parent, key);

    VECTOR_EACH (item, atoms)
        value_add_string(arena, list, NULL, *item);
}

void write_people(struct arena *arena, struct value *parent, const struct atoms *users,
                  const struct atoms *groups)
{
    if (users->count)
        write_atoms(arena, parent, "users", users);
    if (groups->count)
        write_atoms(arena, parent, "groups", groups);
}

static bool recognise(const struct value *document)
{
    const char *version = value_text_at(document, "apiVersion");

    if (version)
        return string_starts_with(version, GROUP);
    return string_equal(value_text_at(document, "kind"), KIND);
}

static bool read_document(struct config *config, const struct value *document, struct error *error)
{
    const char *keys[ARRAY_LEN(sections) + 3] = {"apiVersion", "kind"};
    struct decoder decoder;

    for (size_t i = 0; i < ARRAY_LEN(sections); i++)
        keys[i + 2] = sections[i]->key;
    decoder_init(&decoder, NULL, true, error);
    /* The version comes first, since a later one would explain any unknown key. */
    read_choice(&decoder, read_required(&decoder, document, "apiVersion"), NAMES(API_VERSION), 0);
    read_mapping(&decoder, document, keys);
    read_choice(&decoder, read_required(&decoder, document, "kind"), NAMES(KIND), 0);
    for (size_t i = 0; i < ARRAY_LEN(sections) && !decoder.failed; i++) {
        const struct value *value = value_get(document, sections[i]->key);

        if (value)
            sections[i]->read(&decoder, config, value);
    }
    return !decoder.failed;
}

const struct value *policy_document(const struct policy *policy, struct arena *arena)
{
    struct value *document = value_create(arena, VALUE_OBJECT, NULL);

    value_add_string(arena, document, "apiVersion", API_VERSION);
    value_add_string(arena, document, "kind", KIND);
    for (size_t i = 0; i < ARRAY_LEN(sections); i++)
        sections[i]->write(policy, arena, document, sections[i]->key);
    return document;
}

const struct config_format berth_config_format = {
    .name = "its own " KIND " (apiVersion: " API_VERSION ")",
    .recognise = recognise,
    .read = read_document,
};
