#include "dialect/kubernetes/pod_spec.h"

#include "dialect/kubernetes/constraints.h"
#include "dialect/kubernetes/priority.h"
#include "dialect/kubernetes/request.h"
#include "dialect/kubernetes/scheduling_group.h"
#include "dialect/kubernetes/storage.h"
#include "dialect/pod_readers.h"

/* clang-format off */
static const char *const spec_fields[] = {
    "activeDeadlineSeconds", "affinity", "automountServiceAccountToken", "containers", "dnsConfig",
    "dnsPolicy", "enableServiceLinks", "ephemeralContainers", "hostAliases", "hostIPC",
    "hostNetwork", "hostPID", "hostUsers", "hostname", "hostnameOverride", "imagePullSecrets",
    "initContainers", "nodeName", "nodeSelector", "os", "overhead", "preemptionPolicy", "priority",
    "priorityClassName", "readinessGates", "resourceClaims", "resources", "restartPolicy",
    "runtimeClassName", "schedulerName", "schedulingGates", "securityContext", "serviceAccount",
    "serviceAccountName", "setHostnameAsFQDN", "shareProcessNamespace", "subdomain",
    "terminationGracePeriodSeconds", "tolerations", "topologySpreadConstraints", "volumes",
    "schedulingGroup", "workloadRef", NULL,
};

static const char *const container_fields[] = {
    "name", "image", "resources", "args", "command", "env", "envFrom", "imagePullPolicy",
    "lifecycle", "livenessProbe", "ports", "readinessProbe", "resizePolicy", "restartPolicy",
    "restartPolicyRules", "securityContext", "startupProbe", "stdin", "stdinOnce",
    "terminationMessagePath", "terminationMessagePolicy", "tty", "volumeDevices", "volumeMounts",
    "workingDir", NULL,
};
/* clang-format on */

static atom read_image(struct decoder *decoder, struct arena *arena, const struct value *container)
{
    const char *image = read_string(decoder, value_get(container, "image"), "");
    const char *colon = strrchr(image, ':');

    if (colon && !strchr(colon, '/'))
        return arena_atom(arena, image);

    struct text tagged = {0};

    text_append(&tagged, image);
    text_append(&tagged, ":latest");

    atom name = arena_atom(arena, text_string(&tagged));

    text_free(&tagged);
    return name;
}

/* The draft has room for one more port. */
static void read_port(struct decoder *decoder, const struct value *item, bool host_network,
                      struct shape *draft)
{
    static const char *const protocols[] = {"TCP", "UDP", "SCTP", NULL};

    read_mapping(decoder, item, NAMES("name", "containerPort", "hostPort", "hostIP", "protocol"));

    int32_t port = read_int32(decoder, value_get(item, "hostPort"), 0, UINT16_MAX, 0);

    if (decoder->manifest && host_network) {
        int32_t inner =
            read_int32(decoder, read_required(decoder, item, "containerPort"), 1, UINT16_MAX, 0);

        if (port && port != inner)
            value_fail(item, decoder_fault(decoder),
                       "with hostNetwork, hostPort must equal containerPort");
        port = inner;
    }
    if (!port)
        return;

    struct arena *arena = &draft->shared.arena;
    const char *address = read_string(decoder, value_get(item, "hostIP"), NULL);
    int protocol = read_choice(decoder, value_get(item, "protocol"), protocols, 0);

    draft->ports.items[draft->ports.count++] = (struct host_port){
        .protocol = arena_atom(arena, protocols[protocol]),
        .address = string_equal(address, "0.0.0.0") ? NULL : arena_atom(arena, address),
        .port = port,
    };
}

static size_t count_ports(const struct value *containers)
{
    size_t count = 0;

    VALUE_EACH (container, containers)
        count += count_of(value_get(container, "ports"));
    return count;
}

static void read_images_and_ports(struct decoder *decoder, const struct value *spec,
                                  struct shape *draft)
{
    struct arena *arena = &draft->shared.arena;
    const struct value *init = read_list(decoder, value_get(spec, "initContainers"));
    const struct value *regular = read_list(decoder, read_required(decoder, spec, "containers"));
    const struct value *lists[] = {init, regular};
    bool host_network = read_bool(decoder, value_get(spec, "hostNetwork"));

    if (regular && !regular->count)
        value_fail(regular, decoder_fault(decoder), "needs at least one container");
    draft->images.items = arena_alloc(arena, count_of(init) + count_of(regular), sizeof(atom));
    draft->ports.items =
        arena_alloc(arena, count_ports(init) + count_ports(regular), sizeof(struct host_port));
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        VALUE_EACH (container, lists[i]) {
            read_mapping(decoder, container, container_fields);
            draft->images.items[draft->images.count++] = read_image(decoder, arena, container);
            if (lists[i] == init && !init_container_is_sidecar(container))
                continue;
            VALUE_EACH (port, read_list(decoder, value_get(container, "ports")))
                read_port(decoder, port, host_network, draft);
        }
    }
}

static const char *read_gates(struct decoder *decoder, struct arena *arena,
                              const struct value *list)
{
    if (!count_of(read_list(decoder, list)))
        return NULL;

    struct text names = {0};

    VALUE_EACH (gate, list) {
        if (gate != list->first)
            text_append(&names, ", ");
        text_append(&names, read_string(decoder, read_required(decoder, gate, "name"), ""));
    }

    const char *gates = arena_copy(arena, text_string(&names));

    text_free(&names);
    return gates;
}

void read_pod_spec(struct decoder *decoder, const struct value *value,
                   const struct value *claim_templates, struct pod *pod)
{
    struct arena *arena = &pod->object.arena;
    const struct value *spec =
        read_mapping(decoder, read_required(decoder, value, "spec"), spec_fields);
    const struct value *profile =
        value_get(value_at(value, "metadata.annotations"), "berth.dev/profile");
    struct shape *draft = shape_draft();

    read_images_and_ports(decoder, spec, draft);
    read_request(decoder, spec, value_get(value, "status"), draft);
    read_constraints(decoder, spec, pod->identity, draft);

    pod->scheduler_name = arena_atom(
        arena, read_string(decoder, value_get(spec, "schedulerName"), "default-scheduler"));
    pod->profile = arena_atom(arena, read_string(decoder, profile, NULL));
    pod->node_name = arena_atom(arena, read_string(decoder, value_get(spec, "nodeName"), NULL));
    pod->priority = read_int32(decoder, value_get(spec, "priority"), INT32_MIN, INT32_MAX, 0);
    pod->priority_class =
        arena_atom(arena, read_string(decoder, value_get(spec, "priorityClassName"), NULL));
    pod->never_preempts = read_never_preempts(decoder, spec);
    pod->run_limit =
        SECONDS(read_int64(decoder, value_get(spec, "activeDeadlineSeconds"), 1, INT32_MAX, 0));
    pod->gates = read_gates(decoder, arena, value_get(spec, "schedulingGates"));
    pod->volumes = read_pod_volumes(decoder, pod, value_get(spec, "volumes"), claim_templates);
    if (count_of(read_list(decoder, value_get(spec, "resourceClaims"))))
        pod->unsupported = "berth does not allocate devices for spec.resourceClaims";
    read_scheduling_group(decoder, spec, pod);
    pod_readers_run(value_get(value, "metadata"), spec, pod, draft);
    pod->shape = shape_intern(draft);
}
