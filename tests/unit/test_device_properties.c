/* Seeded histories on shared GPUs. The checks read only the plan of each pod and the annotations
 * that its bind carried, and share no arithmetic with the ledger. */
#include "base/random.h"
#include "support/gangs.h"

enum {
    USUAL_SEEDS = 150,
    NODES = 3,
    DEVICES = 4,
    CONTAINERS = 2,
    PODS = 60,
    TURNS = 80,
};

/* The same for each of its devices. */
struct part {
    int count;
    int memory;
    int cores;
};

struct tenant {
    const char *name;
    struct part parts[CONTAINERS];
    bool exists;
    bool in_gang;
    const char *seen_grants;
};

struct machine {
    int devices;
    int memory;
    int slots;
    int unhealthy; /* -1 for none */
    bool listed_backwards;
};

struct history {
    struct sim *sim;
    struct random random;
    long seed;
    struct machine machines[NODES];
    struct tenant tenants[PODS];
    int tenant_count;
    struct part used[NODES][DEVICES];
};

static int roll(struct history *history, int lowest, int highest)
{
    return (int)random_between(&history->random, lowest, highest);
}

/* Making things happen */

static void register_node(struct history *history, int node)
{
    const struct machine *machine = &history->machines[node];
    const char *devices = "";

    for (int i = 0; i < machine->devices; i++) {
        int device = machine->listed_backwards ? machine->devices - 1 - i : i;

        devices = sim_format(history->sim, "%sGPU-%d-%d,%d,%d,NVIDIA-T4,%s,hami-core:", devices,
                             node, device, machine->slots, machine->memory,
                             device == machine->unhealthy ? "false" : "true");
    }
    sim_apply(history->sim,
              "apiVersion: v1\nkind: Node\n"
              "metadata: {name: n%d, annotations: {volcano.sh/node-vgpu-register: '%s'}}\n"
              "status: {allocatable: {pods: 110, volcano.sh/vgpu-number: 99, "
              "volcano.sh/vgpu-memory: %d, volcano.sh/vgpu-cores: %d}}\n",
              node, devices, machine->devices * machine->memory, machine->devices * 100);
}

static struct part roll_part(struct history *history)
{
    static const int cores[] = {0, 0, 20, 50, 70, 100};

    return (struct part){roll(history, 0, 5) ? 1 : 2, 100 * roll(history, 1, 10),
                         cores[roll(history, 0, ARRAY_LEN(cores) - 1)]};
}

static void add_tenant(struct history *history, struct tenant tenant, const char *metadata,
                       int priority)
{
    struct sim *sim = history->sim;
    const char *containers = "";

    tenant.name = sim_format(sim, "p%d", history->tenant_count);
    for (int i = 0; i < CONTAINERS && tenant.parts[i].count; i++)
        containers = sim_format(sim,
                                "%s{name: c%d, image: app, resources: {limits: {"
                                "volcano.sh/vgpu-number: %d, volcano.sh/vgpu-memory: %d, "
                                "volcano.sh/vgpu-cores: %d}}}, ",
                                containers, i, tenant.parts[i].count, tenant.parts[i].memory,
                                tenant.parts[i].cores);
    sim_apply(sim,
              "apiVersion: v1\nkind: Pod\nmetadata: {name: %s, namespace: default, %s}\n"
              "spec: {priority: %d, containers: [%s]}\n",
              tenant.name, metadata, priority, containers);
    history->tenants[history->tenant_count++] = tenant;
}

static void submit_job(struct history *history)
{
    int size = roll(history, 0, 3) ? 1 : roll(history, 2, 3);
    int priority = roll(history, 0, 2);
    struct tenant tenant = {.parts = {roll_part(history)}, .exists = true, .in_gang = size > 1};
    const char *metadata = sim_format(
        history->sim, "labels: {berth.dev/gang: g%d}, annotations: {berth.dev/min-members: '%d'}",
        history->tenant_count, size);

    if (!roll(history, 0, 4))
        tenant.parts[1] = roll_part(history);
    for (int i = 0; i < size && history->tenant_count < PODS; i++)
        add_tenant(history, tenant, tenant.in_gang ? metadata : "", priority);
}

static void delete_tenant(struct history *history, struct tenant *tenant)
{
    if (tenant->exists)
        sim_delete(history->sim, "Pod", tenant->name);
    tenant->exists = false;
}

static void end_victims(struct history *history)
{
    for (int i = 0; i < history->tenant_count; i++) {
        struct tenant *tenant = &history->tenants[i];

        if (tenant->exists && sim_get_pod(history->sim, tenant->name)->terminating)
            delete_tenant(history, tenant);
    }
}

static void change_node(struct history *history)
{
    int node = roll(history, 0, NODES - 1);
    struct machine *machine = &history->machines[node];

    machine->unhealthy = roll(history, -DEVICES, DEVICES - 1);
    machine->listed_backwards = roll(history, 0, 1);
    if (!roll(history, 0, 2))
        sim_delete(history->sim, "Node", sim_format(history->sim, "n%d", node));
    register_node(history, node);
}

static void take_turn(struct history *history)
{
    int dice = roll(history, 0, 19);

    if (dice < 10)
        submit_job(history);
    else if (dice < 14 && history->tenant_count)
        delete_tenant(history, &history->tenants[roll(history, 0, history->tenant_count - 1)]);
    else if (dice < 17)
        end_victims(history);
    else if (dice < 18)
        change_node(history);
    else if (dice < 19)
        sim_restart(history->sim);
    else
        sim_relist(history->sim);
    sim_advance(history->sim, SECONDS(roll(history, 0, 3)));
}

/* Checking */

/* Reads "GPU-NODE-DEVICE,TYPE,MEMORY,CORES:", and returns what follows it. */
static const char *read_grant(const char *text, int *node, int *device, struct part *taken)
{
    char *end;

    *node = (int)strtol(strchr(text, '-') + 1, &end, 10);
    *device = (int)strtol(end + 1, &end, 10);
    taken->memory = (int)strtol(strchr(end + 1, ',') + 1, &end, 10);
    taken->cores = (int)strtol(end + 1, &end, 10);
    return end + 1;
}

static void count_grants(struct history *history, struct tenant *tenant)
{
    const char *text = sim_grants(history->sim, tenant->name);
    bool is_new = !tenant->seen_grants;

    tenant->seen_grants = is_new ? text : tenant->seen_grants;
    assert_string_equal(text, tenant->seen_grants);
    for (int i = 0; i < CONTAINERS; i++) {
        const struct part *asked = &tenant->parts[i];
        int previous = -1;

        for (int copy = 0; copy < asked->count; copy++) {
            struct part taken;
            int node;
            int device;

            text = read_grant(text, &node, &device, &taken);
            if (taken.memory != asked->memory || taken.cores != asked->cores ||
                device == previous || sim_node_of(history->sim, tenant->name)[1] != '0' + node ||
                (is_new && device == history->machines[node].unhealthy))
                fail_msg("seed %ld: %s got %s", history->seed, tenant->name, tenant->seen_grants);
            previous = device;
            history->used[node][device].count++;
            history->used[node][device].memory += taken.memory;
            history->used[node][device].cores += taken.cores;
        }
    }
}

static void check_no_device_is_overbooked(struct history *history)
{
    memset(history->used, 0, sizeof(history->used));
    for (int i = 0; i < history->tenant_count; i++) {
        struct tenant *tenant = &history->tenants[i];

        if (tenant->exists && *sim_node_of(history->sim, tenant->name))
            count_grants(history, tenant);
    }
    for (int node = 0; node < NODES; node++) {
        const struct machine *machine = &history->machines[node];

        for (int device = 0; device < DEVICES; device++) {
            const struct part *used = &history->used[node][device];

            if (used->count > (device < machine->devices ? machine->slots : 0) ||
                used->memory > machine->memory || used->cores > 100)
                fail_msg("seed %ld: device %d of n%d is overbooked", history->seed, device, node);
        }
    }
}

static bool fits_on(const struct history *history, const struct part *asked, int node)
{
    const struct machine *machine = &history->machines[node];
    int fitting = 0;

    for (int device = 0; device < machine->devices; device++) {
        const struct part *used = &history->used[node][device];

        fitting += device != machine->unhealthy && used->count < machine->slots &&
                   used->memory + asked->memory <= machine->memory && used->cores < 100 &&
                   used->cores + asked->cores <= 100 && (asked->cores < 100 || !used->count);
    }
    return fitting >= asked->count;
}

static void check_no_pod_waits_for_nothing(const struct history *history)
{
    for (int i = 0; i < history->tenant_count; i++) {
        const struct tenant *tenant = &history->tenants[i];

        if (!tenant->exists || tenant->seen_grants || tenant->in_gang || tenant->parts[1].count)
            continue;
        for (int node = 0; node < NODES; node++) {
            if (fits_on(history, &tenant->parts[0], node))
                fail_msg("seed %ld: %s waits, but fits n%d", history->seed, tenant->name, node);
        }
    }
}

static void play(struct sim *sim, long seed)
{
    struct history history = {sim, {(uint64_t)seed}, .seed = seed};
    bool reserves = seed % 2;

    sim_reset(sim);
    sim_configure(sim, reserves ? POLICY : POLICY "reservation: {enabled: false}\n");
    for (int node = 0; node < NODES; node++) {
        history.machines[node] =
            (struct machine){roll(&history, 1, DEVICES), 500 * roll(&history, 2, 3),
                             roll(&history, 2, 5), .unhealthy = -1};
        register_node(&history, node);
    }
    for (int turn = 0; turn < TURNS; turn++) {
        take_turn(&history);
        check_no_device_is_overbooked(&history);
    }
    for (size_t evictions = SIZE_MAX; evictions != sim->evictions;) {
        evictions = sim->evictions;
        end_victims(&history);
        sim_advance(sim, SECONDS(10));
        check_no_device_is_overbooked(&history);
    }
    if (!reserves)
        check_no_pod_waits_for_nothing(&history);
}

static void test_no_device_is_overbooked(void **state)
{
    struct sim *sim = *state;
    long first = test_setting("FIRST_SEED", 0);
    long count = test_setting("SEEDS", USUAL_SEEDS);
    size_t binds = 0;
    size_t evictions = 0;

    for (long seed = first; seed < first + count; seed++) {
        play(sim, seed);
        binds += sim->binds;
        evictions += sim->evictions;
    }
    print_message("%zu binds and %zu evictions in %ld seeds\n", binds, evictions, count);
    assert_true(count < USUAL_SEEDS || (binds > 10 * (size_t)count && evictions > (size_t)count));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_no_device_is_overbooked),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
