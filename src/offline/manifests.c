#include "offline/manifests.h"

#include <ctype.h>
#include <inttypes.h>

#include "codec/document.h"
#include "dialect/config.h"
#include "dialect/kinds.h"
#include "dialect/kubernetes/scheduling_group.h"
#include "dialect/volcano/job.h"
#include "offline/paths.h"

struct reader {
    struct manifests *manifests;
    const char *file;
};

static const char *spell_key(struct manifests *manifests, const char *kind, const char *namespace,
                             const char *name)
{
    const char *parts[] = {kind, " ", namespace ? namespace : "", namespace ? "/" : "", name};

    text_truncate(&manifests->scratch, 0);
    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        text_append(&manifests->scratch, parts[i]);
    return text_string(&manifests->scratch);
}

static const char *spell_family_key(struct manifests *manifests, const char *kind,
                                    const char *family, const char *namespace, const char *name)
{
    spell_key(manifests, kind, namespace, name);
    if (family)
        text_format(&manifests->scratch, " of %s", family);
    return text_string(&manifests->scratch);
}

struct manifest *manifests_find(struct manifests *manifests, const char *kind,
                                const char *namespace, const char *name)
{
    return map_get_string(&manifests->others_by_key, spell_key(manifests, kind, namespace, name));
}

static void note_object(const struct reader *reader, enum note_topic topic,
                        const struct value *object)
{
    const char *namespace = value_text_at(object, "metadata.namespace");
    const char *name = value_text_at(object, "metadata.name");
    const char *key = spell_key(reader->manifests, value_text_at(object, "kind"), namespace,
                                name ? name : "with no name");

    notes_add(&reader->manifests->notes, topic, "%s (%s:%" PRIu32 ")", key, reader->file,
              object->line);
}

static void empty_manifest(struct manifests *manifests, struct manifest *manifest)
{
    if (manifest->workload)
        manifests->replicas -= workload_missing_pods(manifest->workload);
    workload_free(manifest->workload);
    object_free(manifest->object);
    manifest->workload = NULL;
    manifest->object = NULL;
    manifest->implied = false;
}

static struct manifest *append_manifest(struct manifests *manifests, const char *key)
{
    struct manifest *manifest = arena_new(&manifests->arena, struct manifest);

    manifest->pods_before = manifests->roster.records.count;
    map_put_string(&manifests->others_by_key, arena_copy(&manifests->arena, key), manifest);
    vector_push(&manifests->others, manifest);
    return manifest;
}

void manifests_add(struct manifests *manifests, const char *kind, struct object *object)
{
    const char *key = spell_key(manifests, kind, object->namespace, object->name);

    append_manifest(manifests, key)->object = object;
}

/* An empty manifest for the object: a new one, or the one that its namesake had. */
static struct manifest *claim_manifest(const struct reader *reader, const struct value *object,
                                       const char *family, const char *namespace, const char *name)
{
    struct manifests *manifests = reader->manifests;
    const char *key =
        spell_family_key(manifests, value_text_at(object, "kind"), family, namespace, name);
    struct manifest *manifest = map_get_string(&manifests->others_by_key, key);

    if (manifest) {
        if (!manifest->implied)
            note_object(reader, NOTE_REPLACED, object);
        empty_manifest(manifests, manifest);
        return manifest;
    }
    return append_manifest(manifests, key);
}

static bool add_pod(const struct reader *reader, const struct value *object, struct pod *pod,
                    struct error *error)
{
    struct manifests *manifests = reader->manifests;
    struct pod_record *record =
        roster_find(&manifests->roster, pod->object.namespace, pod->object.name);

    if (record) {
        note_object(reader, NOTE_REPLACED, object);
        roster_replace(&manifests->roster, record, pod);
    } else {
        record = roster_add(&manifests->roster, pod);
    }
    return priority_request_decode(&manifests->classes, value_get(object, "spec"),
                                   &record->priority, error);
}

static bool read_object(const struct reader *reader, const struct kind *kind,
                        const struct value *value, struct error *error)
{
    struct object *object =
        kind_decode(kind, value, &(struct decode_options){.manifest = true}, error);

    if (!object)
        return false;
    if (object_flaw(object))
        notes_add(&reader->manifests->notes, NOTE_FLAWED, "%s %s (%s:%" PRIu32 ": %s)", kind->name,
                  object->name, reader->file, value->line, object_flaw(object));
    if (object->kind == OBJECT_POD)
        return add_pod(reader, value, (struct pod *)object, error);
    if (object->kind == OBJECT_RESOURCE_QUOTA)
        note_object(reader, NOTE_ADMISSION, value);
    claim_manifest(reader, value, object->family, object->namespace, object->name)->object = object;
    return true;
}

/* Takes the workload. The count is the field to blame if it has too many pods. */
static bool add_workload(const struct reader *reader, const struct value *object,
                         const char *family, struct workload *workload, const struct value *count,
                         struct error *error)
{
    struct manifests *manifests = reader->manifests;

    claim_manifest(reader, object, family, workload->namespace, workload->name)->workload =
        workload;
    manifests->replicas += workload_missing_pods(workload);
    return manifests->replicas <= MANIFESTS_MAX_REPLICAS ||
           value_fail(count, error,
                      "this brings the workloads to %" PRId64 " pods, and the limit is %d",
                      manifests->replicas, MANIFESTS_MAX_REPLICAS);
}

static bool read_workload(const struct reader *reader, const struct workload_kind *kind,
                          const struct value *object, struct error *error)
{
    struct workload *workload = workload_decode(kind, object, &reader->manifests->classes, error);
    const struct value *spec = value_get(object, "spec");
    const struct value *count = value_get(spec, "replicas");

    count = count ? count : value_get(spec, "parallelism");
    return workload && add_workload(reader, object, NULL, workload, count ? count : spec, error);
}

/* Adds an object that a controller would make, unless the input has the real one. */
static bool read_implied_object(const struct reader *reader, const struct value *value,
                                struct error *error)
{
    const struct kind *kind =
        kind_find(value_text_at(value, "apiVersion"), value_text_at(value, "kind"));
    struct object *object =
        kind_decode(kind, value, &(struct decode_options){.manifest = true}, error);

    if (!object)
        return false;

    const char *key = spell_family_key(reader->manifests, kind->name, object->family,
                                       object->namespace, object->name);
    struct manifest *manifest = map_get_string(&reader->manifests->others_by_key, key);

    if (manifest && !manifest->implied) {
        object_free(object);
        return true;
    }
    manifest = claim_manifest(reader, value, object->family, object->namespace, object->name);
    manifest->object = object;
    manifest->implied = true;
    return true;
}

static bool read_volcano_job(const struct reader *reader, const struct value *object,
                             struct error *error)
{
    struct volcano_job job = {0};
    bool ok = volcano_job_decode(&job, object, &reader->manifests->classes, error) &&
              read_implied_object(reader, job.pod_group, error);

    for (size_t i = 0; ok && i < job.tasks.count; i++) {
        ok = add_workload(reader, object, VOLCANO_JOB_GROUP, job.tasks.items[i],
                          value_at(object, "spec.tasks"), error);
        job.tasks.items[i] = NULL;
    }
    volcano_job_free(&job);
    return ok;
}

static bool read_priority_class(const struct reader *reader, const struct value *object,
                                struct error *error)
{
    bool replaced = false;

    if (!priority_classes_add(&reader->manifests->classes, object, &replaced, error))
        return false;
    if (replaced)
        note_object(reader, NOTE_REPLACED, object);
    return true;
}

static bool holds_containers(const struct value *value)
{
    VALUE_EACH (child, value) {
        if ((child->type == VALUE_ARRAY && string_equal(child->key, "containers")) ||
            holds_containers(child))
            return true;
    }
    return false;
}

/* Fails for a kind that berth reads, written in the wrong case or with another built-in version.
 * Other groups are free to use the same names. */
static bool check_not_mistaken(const struct value *object, const char *api_version,
                               const char *name, struct error *error)
{
    const struct value *given_kind = value_get(object, "kind");
    const struct value *given_version = value_get(object, "apiVersion");
    size_t group_length = strcspn(api_version, "/");
    bool built_in = !strchr(given_version->text, '.') ||
                    strncmp(given_version->text, api_version, group_length + 1) == 0;

    if (!built_in || strcasecmp(given_kind->text, name) != 0)
        return true;
    if (!string_equal(given_kind->text, name))
        return value_fail(given_kind, error, "\"%s\" should be \"%s\"", given_kind->text, name);
    return value_fail(given_version, error, "a %s is \"%s\", not \"%s\"", name, api_version,
                      given_version->text);
}

/* A stray character in a kind, or a slip in "Node", must not make an object vanish. */
static bool check_kind_is_plausible(const struct value *object, struct error *error)
{
    const struct value *kind = value_get(object, "kind");

    for (const char *next = kind->text; *next; next++) {
        if (!isalnum((unsigned char)*next) && *next != '-')
            return value_fail(kind, error, "\"%s\" must have only letters and digits", kind->text);
    }
    if (string_equal(value_text_at(object, "apiVersion"), "v1") &&
        value_at(object, "status.allocatable"))
        return value_fail(kind, error, "\"%s\" should be \"Node\"", kind->text);
    return true;
}

static bool skip_object(const struct reader *reader, const struct value *object,
                        struct error *error)
{
    static const char *const admission_kinds[] = {"LimitRange", "RuntimeClass"};

    for (size_t i = 0; i < kind_count; i++) {
        if (!check_not_mistaken(object, kinds[i].api_version, kinds[i].name, error))
            return false;
    }
    for (size_t i = 0; i < workload_kind_count; i++) {
        const struct workload_kind *kind = &workload_kinds[i];

        if (!check_not_mistaken(object, kind->api_version, kind->name, error))
            return false;
    }
    for (size_t i = 0; i < ARRAY_LEN(admission_kinds); i++) {
        if (string_equal(value_text_at(object, "kind"), admission_kinds[i]))
            note_object(reader, NOTE_ADMISSION, object);
    }
    if (holds_containers(value_get(object, "spec")))
        note_object(reader, NOTE_PODS_NOT_MADE, object);
    return check_kind_is_plausible(object, error);
}

static bool read_type_field(const struct value *object, const char *key, const char **out,
                            struct error *error)
{
    const struct value *field = value_get(object, key);

    if (!field)
        return value_fail(object, error, "not a Kubernetes object: it has no %s", key);
    return value_as_string(field, out, error);
}

static bool read_document(void *context, const struct value *object, struct error *error)
{
    const struct reader *reader = context;
    const char *name = NULL;
    const char *api_version = NULL;

    if (config_recognises(object)) {
        notes_add(&reader->manifests->notes, NOTE_CONFIGURATION, "%s:%" PRIu32, reader->file,
                  object->line);
        return true;
    }
    if (!read_type_field(object, "kind", &name, error) ||
        !read_type_field(object, "apiVersion", &api_version, error))
        return false;

    const struct kind *kind = kind_find(api_version, name);

    /* Workloads come first, since some are among the kinds too. */
    for (size_t i = 0; i < workload_kind_count; i++) {
        if (string_equal(name, workload_kinds[i].name) &&
            string_equal(api_version, workload_kinds[i].api_version))
            return read_workload(reader, &workload_kinds[i], object, error);
    }
    if (kind && kind->object_kind == OBJECT_PRIORITY_CLASS)
        return read_priority_class(reader, object, error);
    if (kind)
        return read_object(reader, kind, object, error);
    if (is_volcano_job(object))
        return read_volcano_job(reader, object, error);
    return scheduling_holds_only_templates(object) || skip_object(reader, object, error);
}

static bool read_file(void *context, const char *file, struct error *error)
{
    struct reader reader = {context, string_equal(file, "-") ? "standard input" : file};
    struct document_visitor visitor = {read_document, &reader, .split_lists = true};

    return document_read_file(file, &visitor, error);
}

bool manifests_read(struct manifests *manifests, const char *path, struct error *error)
{
    return path_visit_files(path, read_file, manifests, error);
}

void manifests_free(struct manifests *manifests)
{
    VECTOR_EACH (manifest, &manifests->others)
        empty_manifest(manifests, *manifest);
    vector_free(&manifests->others);
    VECTOR_EACH (object, &manifests->derived)
        object_free(*object);
    vector_free(&manifests->derived);
    map_free(&manifests->others_by_key);
    roster_free(&manifests->roster);
    priority_classes_free(&manifests->classes);
    notes_free(&manifests->notes);
    text_free(&manifests->scratch);
    arena_free(&manifests->arena);
}
