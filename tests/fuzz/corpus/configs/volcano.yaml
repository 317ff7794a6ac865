actions: "enqueue, allocate, preempt, reclaim, backfill"
configurations: [{name: allocate, arguments: {predicateErrorCacheEnable: true}}]
tiers:
  - plugins:
      - {name: priority}
      - {name: gang, enablePreemptable: false}
      - {name: sla, arguments: {sla-waiting-time: 1h}}
      - {name: overcommit, arguments: {overcommit-factor: 1.5}}
      - {name: conformance}
  - plugins:
      - {name: drf, enableHierarchy: true}
      - {name: capacity, arguments: {ancestorReclaimLevel: 1}}
      - {name: nodegroup, arguments: {strict: false}}
      - name: predicates
        arguments: {predicate.NodePortsEnable: false, volumebinding.bindTimeoutSeconds: 90}
      - {name: nodeorder, arguments: {mostrequested.weight: 2, nodeorder.defaults: classic}}
      - name: binpack
        arguments:
          binpack.weight: 10
          binpack.cpu: 2
          binpack.resources: nvidia.com/gpu
          binpack.resources.nvidia.com/gpu: 4
      - name: resource-strategy-fit
        arguments:
          resourceStrategyFitWeight: 5
          resources: {nvidia.com/*: {type: MostAllocated, weight: 3}, cpu: {weight: 1}}
          sra: {enable: true, resources: nvidia.com/gpu, resourceWeight: {nvidia.com/gpu: 3}}
          proportional:
            enable: true
            resources: nvidia.com/gpu
            resourceProportion: {nvidia.com/gpu.cpu: 1, nvidia.com/gpu.memory: 0.5}
