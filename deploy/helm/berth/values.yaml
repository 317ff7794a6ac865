image:
  # Where you pushed the image that the Dockerfile builds.
  repository: berth
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in the release's namespace.
  pullSecrets: []

# One replica leads, and the others stand by.
replicas: 2

# berth's configuration, in any format that it reads: a map, or text (--set-file config=berth.yaml).
# It goes into a ConfigMap, which berth follows, so a change restarts nothing.
config:

# Other ConfigMaps to follow, each as NAMESPACE/NAME, such as another scheduler's. They are read
# before `config`, and berth is allowed to read just these.
extraConfigMaps: []

# The values of spec.schedulerName to answer to. Empty means berth and the configuration's names.
schedulerNames: []

# debug, info, warning or error.
logLevel: info

# More flags for `berth run`, such as --node-selector=zone=a.
extraArgs: []

# More environment variables, as in a container's env.
extraEnv: []

lease:
  # Empty means the release's name, as for the other objects. Releases that split a cluster by
  # --node-selector share a name and a namespace.
  name: ""
  # Gives renewals the priority at the API server that kube-scheduler's have.
  flowSchema: true

tls:
  # A Secret of type kubernetes.io/tls. With one, berth serves HTTPS. Without, readers' tokens cross
  # the pod network in the clear, unless they come through kubectl port-forward.
  secretName: ""

service:
  type: ClusterIP
  port: 9080
  annotations: {}

serviceAccount:
  # If false, the account must exist already.
  create: true
  # Empty means the release's name.
  name: ""
  annotations: {}

rbac:
  # If false, no role or binding is made.
  create: true
  # Lets berth patch nodes/status, to lock a node while it binds a pod that shares a GPU. Turn it
  # off if no pod does.
  nodeLock: true
  # Who may read the page and the REST routes, which show every namespace's pods. Each is a subject
  # of a ClusterRoleBinding, such as {kind: Group, name: operators}.
  readers: []

# Memory grows with the cluster, so there is no limit by default.
resources:
  requests: {cpu: 100m, memory: 256Mi}

# berth should not be evicted to make room for the pods that it schedules.
priorityClassName: system-cluster-critical

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
# Empty means that the replicas prefer different nodes.
affinity: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
