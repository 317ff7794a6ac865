apiVersion: berth.dev/v1
kind: Policy
schedulerNames: [batch]
profiles:
  - name: default
    filters: [NodeResourcesFit, NodeAffinity, DeviceHeadroom]
    deviceHeadroom: {nvidia.com/gpu: {cpu: 1, memory: 1G}}
    ignoredResources: [example.com/licence]
    podAffinity: {requiredWeight: 2, ignoreOthersPreferences: true}
    defaultSpread:
      constraints: [{topologyKey: pool, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway}]
    scores:
      - name: NodeResourcesFit
        weight: 5
        strategy: Curve
        curve: [{utilization: 0, score: 10}, {utilization: 100, score: 90}]
        resources: {cpu: 1, memory: 2}
      - {name: NodeResourcesBalancedAllocation, formula: Gap, nodes: WithoutGpus}
      - {name: NodeAffinity, weight: 2, normalize: false}
  - name: gpu
    pods: {nodeSelector: {pool: gpu}}
    addedNodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [gpu]}]}]
rootQueue: {access: {everyone: true}, childTemplate: {maxJobs: 5, order: fair}}
queues:
  - name: team
    guaranteed: {cpu: 2}
    maximum: {cpu: 6, memory: 4Gi}
    limits: [{users: [ann, "*"], maximum: {cpu: 3}, maxJobs: 1}]
    children:
      - {name: a, weight: 2, priorityOffset: 5, preemptionDelay: 1m}
      - {name: b, deserved: {cpu: 1500m}, closed: true, access: {groups: [staff]}}
placement:
  - {from: named, final: true}
  - {from: user, create: true, parent: {from: fixed, queue: team}, filter: {userPattern: "^a.*"}}
  - {from: namespace, create: true}
queueObjects: {use: flat, ignoreWeights: true}
admission: {overcommitPercent: 120, waitLimit: 1h}
preemption: {reclaim: true, delay: 30s, minimumRunTime: 0s}
reservation: {delay: 1.5s, maxPercent: 50, expiry: 10m}
gangs: {releaseAfter: 2m}
volumes: {bindTimeout: 1m}
sharedGpus: {nodeLock: false}
