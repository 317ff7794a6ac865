"""The urgent row: a pod of high priority, created when half of the drain's backlog is bound."""

from harness import node_of, pod, priority_class

from .drain import SCHEDULER_NAME, plain_backlog, start_berth
from .observer import Observer, revision_of
from .rounds import Figures, Measured, Options, alternate, median_of, progress, report
from .summary import Comparison, Target

URGENT = "urgent"
LIMIT = 500
AHEAD = "bound ahead of it"
LEFT = "waiting at its creation"


def _measure(options: Options) -> Figures:
    with plain_backlog(options).restored() as plane:
        plane.api.create(priority_class(URGENT, 1000))
        urgent = pod(URGENT, 1, "1Gi", schedulerName=SCHEDULER_NAME, priorityClassName=URGENT)
        with Observer(plane) as observer:
            berth = start_berth(plane)
            observer.wait_writes(berth, options.pods // 2)
            created = revision_of(plane.api.create(urgent))
            observer.wait(berth, lambda: bool(node_of(plane.api.get("Pod", URGENT))))
        berth.kill()
        binds = {
            item["metadata"]["name"]: revision_of(item)
            for item in plane.api.items("Pod")
            if node_of(item)
        }

    bound = binds.pop(URGENT)
    return {
        AHEAD: sum(created < revision < bound for revision in binds.values()),
        LEFT: options.pods - sum(revision < created for revision in binds.values()),
    }


def run(row: str, options: Options, measured: Measured) -> list[Comparison]:
    title = f"{row}: one pod in the middle of {options.pods:,}"
    progress(title)
    results = measured[row] = alternate(options, ["berth"], lambda _: _measure(options))
    report(title, results)
    # With fewer left than the limit, even the last in line would meet it.
    limit = LIMIT if all(figures[LEFT] > LIMIT for figures in results["berth"]) else None
    ahead = median_of(results, "berth", AHEAD)
    return [Comparison(row, AHEAD, ahead, f"{LIMIT} pods", limit, Target("<", 1))]
