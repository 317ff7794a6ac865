#include "dialect/yunikorn/task_groups.h"

#include "codec/json.h"
#include "dialect/kubernetes/constraints.h"
#include "dialect/kubernetes/request.h"
#include "dialect/volcano/vgpu.h"

#define SPACES " \t\r\n"
#define TIMEOUT_PREFIX "placeholderTimeoutInSeconds="

enum {
    DEFAULT_TIMEOUT_SECONDS = 900
};

static bool read_parameter(const char *word, struct gang_rules *draft, struct error *error)
{
    int64_t seconds;

    if (string_equal(word, "gangSchedulingStyle=Soft"))
        draft->on_timeout = TIMEOUT_DISSOLVES;
    else if (string_equal(word, "gangSchedulingStyle=Hard"))
        draft->on_timeout = TIMEOUT_FAILS;
    else if (string_starts_with(word, TIMEOUT_PREFIX) &&
             parse_whole_number(word + strlen(TIMEOUT_PREFIX), &seconds))
        draft->timeout = SECONDS(seconds > 0 ? MIN(seconds, INT32_MAX) : DEFAULT_TIMEOUT_SECONDS);
    else
        return error_set(error,
                         GANG_PARAMETERS_KEY ": \"%.80s\" must be " TIMEOUT_PREFIX
                                             "SECONDS, or gangSchedulingStyle=Soft or Hard",
                         word);
    return true;
}

static bool read_parameters(char *words, struct gang_rules *draft, struct error *error)
{
    char *rest = NULL;

    draft->on_timeout = TIMEOUT_DISSOLVES;
    draft->timeout = SECONDS(DEFAULT_TIMEOUT_SECONDS);
    for (char *word = strtok_r(words, SPACES, &rest); word; word = strtok_r(NULL, SPACES, &rest)) {
        if (!read_parameter(word, draft, error))
            return false;
    }
    return true;
}

/* The draft has room for one more role. */
static void read_group(struct decoder *decoder, const struct value *group, atom namespace,
                       struct gang_rules *draft)
{
    struct identity *identity = identity_draft();
    struct shape *shape = shape_draft();
    struct role role;
    struct error cause;

    read_mapping(decoder, group,
                 NAMES("name", "minMember", "minResource", "labels", "annotations", "nodeSelector",
                       "tolerations", "affinity", "topologySpreadConstraints"));
    role.name = arena_atom(&draft->shared.arena,
                           read_string(decoder, read_required(decoder, group, "name"), ""));
    if (gang_rules_find_role(draft, role.name))
        value_fail(group, decoder_fault(decoder), "\"%.80s\" is declared twice", role.name);
    role.minimum =
        read_int32(decoder, read_required(decoder, group, "minMember"), 1, GANG_MAX_MINIMUM, 1);

    identity->namespace = arena_retain(&identity->shared.arena, namespace);
    identity->labels = read_labels(decoder, &identity->shared.arena, value_get(group, "labels"));
    role.identity = identity_intern(identity);
    read_plain_request(decoder, read_required(decoder, group, "minResource"), shape);
    if (!vgpu_read_role(value_get(group, "minResource"), value_get(group, "annotations"), shape,
                        &cause))
        value_fail(group, decoder_fault(decoder), "%s", cause.message);
    read_constraints(decoder, group, role.identity, shape);
    role.shape = shape_intern(shape);

    draft->roles.items[draft->roles.count++] = role;
    draft->minimum += role.minimum;
    if (draft->minimum > GANG_MAX_MINIMUM)
        value_fail(group, decoder_fault(decoder), "the groups may have at most %d members in all",
                   GANG_MAX_MINIMUM);
}

static bool read_groups(const char *text, struct arena *scratch, atom namespace,
                        struct gang_rules *draft, struct error *error)
{
    struct error cause;
    const struct value *list = json_parse(scratch, text, strlen(text), &cause);
    struct decoder decoder;

    /* Each group stands for pods that the API server has yet to check and complete. */
    decoder_init(&decoder, list, true, &cause);
    decoder.failed = !list;
    if (list && list->type != VALUE_NULL)
        list = read_list(&decoder, list);
    draft->roles.items = arena_alloc(&draft->shared.arena, count_of(list), sizeof(struct role));
    VALUE_EACH (group, list) {
        if (!decoder.failed)
            read_group(&decoder, group, namespace, draft);
    }
    return !decoder.failed ||
           error_set(error, TASK_GROUPS_KEY ": %s", decoder_fault_without_line(&decoder));
}

static const struct gang_rules *parse(atom namespace, const char *groups, const char *parameters,
                                      struct error *error)
{
    struct gang_rules *draft = gang_rules_draft();
    struct arena scratch = {0};
    bool ok = read_groups(groups, &scratch, namespace, draft, error) &&
              read_parameters(arena_copy(&scratch, parameters), draft, error);

    arena_free(&scratch);
    if (ok)
        return gang_rules_intern(draft);
    gang_rules_release(draft);
    return NULL;
}

const struct gang_rules *task_groups_read(atom namespace, const char *groups,
                                          const char *parameters, struct error *error)
{
    const char *parts[] = {namespace, groups, parameters ? parameters : ""};
    struct text spelling = {0};

    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        text_append_bytes(&spelling, parts[i], strlen(parts[i]) + 1);

    const struct gang_rules *rules = gang_rules_recall(&spelling);

    if (!rules) {
        rules = parse(namespace, groups, parts[2], error);
        if (rules)
            gang_rules_remember(rules, &spelling);
    }
    text_free(&spelling);
    return rules;
}
