"""The burst row: what becomes of the statuses and events that yield to the drain's binds."""

from typing import Sequence

from harness import Berth, Object, condition, node_of, pod

from .drain import BERTH_FLAGS, NODE_CPUS, SCHEDULER_NAME, plain_backlog
from .observer import Observer
from .rounds import Figures, Measured, Options, progress, report
from .summary import Comparison, Target

PODS_FOR_EACH_MISFIT = 20
LANES = {"statuses": "status", "events": "event"}
DELAY = "s after the last bind"


def _is_done(berth: Berth, pod_count: int) -> bool:
    return (
        berth.is_ready()
        and berth.metric('berth_binds_total{result="bound"}') >= pod_count
        and not any(
            berth.metric(f'berth_writes_pending{{lane="{lane}"}}') for lane in LANES.values()
        )
    )


def _owed_events(pods: list[Object], events: list[Object]) -> list[Object]:
    """One for each pod that has the event that it should."""
    recorded = {(item["involvedObject"].get("uid"), item["reason"]): item for item in events}
    owed = (
        (item["metadata"]["uid"], "Scheduled" if node_of(item) else "FailedScheduling")
        for item in pods
    )
    return [recorded[key] for key in owed if key in recorded]


def _measure(options: Options, misfits: list[Object]) -> dict[str, Figures]:
    with plain_backlog(options).restored() as plane:
        plane.api.create_many(misfits)
        with Observer(plane) as observer:
            berth = Berth(plane.kubeconfig, plane.folder / "burst.log", *BERTH_FLAGS)
            try:
                observer.wait(berth, lambda: _is_done(berth, options.pods))
                dropped = {
                    name: berth.metric(f'berth_writes_dropped_total{{lane="{lane}"}}')
                    for name, lane in LANES.items()
                }
            finally:
                berth.kill()
        pods, events = plane.api.items("Pod"), plane.api.items("Event")

    def time_of_last(written: Sequence[Object]) -> float:
        return max((observer.moment_of_write(item).seconds for item in written), default=0)

    last_bind = time_of_last([item for item in pods if node_of(item)])
    told = [item for item in pods if condition(item).get("reason") == "Unschedulable"]
    outcomes = {"statuses": (len(misfits), told), "events": (len(pods), _owed_events(pods, events))}
    return {
        name: {
            "owed": owed,
            "stored": len(stored),
            "dropped": dropped[name],
            DELAY: max(time_of_last(stored) - last_bind, 0),
        }
        for name, (owed, stored) in outcomes.items()
    }


def run(row: str, options: Options, measured: Measured) -> list[Comparison]:
    misfits = [
        pod(f"misfit-{index}", 2 * NODE_CPUS, "1Gi", schedulerName=SCHEDULER_NAME)
        for index in range(max(options.pods // PODS_FOR_EACH_MISFIT, 1))
    ]
    title = f"{row}: {options.pods:,} pods that fit and {len(misfits):,} that can't"
    progress(title)
    outcomes = _measure(options, misfits)
    measured[row] = {name: [figures] for name, figures in outcomes.items()}
    report(title, measured[row])
    lines = []
    for name, figures in outcomes.items():
        stored, owed = figures["stored"], figures["owed"]
        lines += [
            Comparison(row, f"{name} stored", stored, "those owed", owed, Target(">=", 1)),
            Comparison(row, f"{name} dropped", figures["dropped"]),
            Comparison(row, f"{name}, {DELAY}", figures[DELAY]),
        ]
    return lines
