"""The plan-scale row: a very large plan, against plans of a tenth of its pods."""

from typing import Optional

from .batch import jobs_onto
from .drain import PEAK_MEMORY
from .plan_row import SCHEDULE_TIME, measure_plans
from .rounds import Measured, Options, median_of
from .summary import Comparison, Target

# With the default --nodes, these make 30,000 nodes and 1,000,000 pods.
NODES_FOR_EACH_NODE = 6
PODS_FOR_EACH_NODE = 200
MEMORY_LIMIT_MIB = 1536
GROWTH = Target("<=", 12)


def run(row: str, options: Options, measured: Measured) -> list[Comparison]:
    nodes, pods = NODES_FOR_EACH_NODE * options.nodes, PODS_FOR_EACH_NODE * options.nodes
    workloads = {
        "whole": jobs_onto(nodes, pods),
        "tenth": jobs_onto(nodes, pods // 10),
        "small": jobs_onto(nodes // 10, pods // 10),
    }
    results = measured[row] = measure_plans(row, options, workloads)

    def growth(name: str, peer: str, target: Optional[Target]) -> list[Comparison]:
        return [
            Comparison(
                row,
                unit,
                median_of(results, "whole", unit),
                peer,
                median_of(results, name, unit),
                target,
            )
            for unit in (SCHEDULE_TIME, PEAK_MEMORY)
        ]

    peak = median_of(results, "whole", PEAK_MEMORY)
    return [
        Comparison(row, PEAK_MEMORY, peak, "1.5 GiB", MEMORY_LIMIT_MIB, Target("<", 1)),
        *growth("tenth", "a tenth of the pods", GROWTH),
        *growth("small", "a tenth of pods and nodes", None),
    ]
