apiVersion: godelscheduler.config.kubewharf.io/v1beta1
kind: GodelSchedulerConfiguration
schedulerName: batch
subClusterKey: pool
reservationTimeOutSeconds: 30
defaultProfile:
  disablePreemption: false
  baseKubeletPlugins:
    filter: {plugins: [{name: NodePorts}]}
    score: {plugins: [{name: NodeResourcesMostAllocated, weight: 2}]}
  pluginConfig:
    - {name: NodeResourcesMostAllocated, args: {resources: [{name: cpu, weight: 3}]}}
    - {name: NodeResourcesFit, args: {ignoredResources: [example.com/licence]}}
  preemptionPluginConfigs:
    - {name: NewlyStartedProtectionChecker, args: {preemptMinIntervalSeconds: 60}}
subClusterProfiles:
  - subClusterName: gpu
    baseKubeletPlugins: {score: {plugins: [{name: NodeResourcesBalancedAllocation, weight: 1}]}}
