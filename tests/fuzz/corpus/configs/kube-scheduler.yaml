apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 50
leaderElection: {leaderElect: false, leaseDuration: 15s}
clientConnection: {qps: 50}
profiles:
  - schedulerName: packer
    plugins:
      multiPoint: {enabled: [{name: ImageLocality, weight: 4}], disabled: [{name: NodePorts}]}
      score: {enabled: [{name: NodeResourcesFit, weight: 3}], disabled: [{name: TaintToleration}]}
    pluginConfig:
      - name: NodeResourcesFit
        args:
          ignoredResourceGroups: [example.com]
          scoringStrategy:
            type: RequestedToCapacityRatio
            resources: [{name: cpu, weight: 2}, {name: memory, weight: 1}]
            requestedToCapacityRatio:
              shape: [{utilization: 0, score: 0}, {utilization: 100, score: 10}]
      - {name: NodeResourcesBalancedAllocation, args: {resources: [{name: cpu, weight: 1}]}}
      - {name: InterPodAffinity, args: {hardPodAffinityWeight: 5}}
      - {name: VolumeBinding, args: {bindTimeoutSeconds: 30}}
      - name: PodTopologySpread
        args:
          defaultingType: List
          defaultConstraints: [{maxSkew: 1, topologyKey: pool, whenUnsatisfiable: DoNotSchedule}]
      - name: NodeAffinity
        args:
          addedAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 5, preference: {matchExpressions: [{key: pool, operator: Exists}]}}
  - schedulerName: plain
    plugins: {postFilter: {disabled: [{name: "*"}]}}
