apiVersion: v1
kind: Node
metadata: {name: a, labels: {topology.kubernetes.io/zone: east}}
status: {allocatable: {cpu: 4, pods: 9}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: disk.example.com
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [east]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: a}
spec: {drivers: [{name: disk.example.com, nodeID: a, allocatable: {count: 3}}]}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec: {storageCapacity: true}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: east}
storageClassName: fast
capacity: 10Gi
nodeTopology: {}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk, labels: {topology.kubernetes.io/zone: east__west}}
spec:
  storageClassName: fast
  accessModes: [ReadWriteOncePod]
  capacity: {storage: 2Gi}
  csi: {driver: disk.example.com, volumeHandle: one}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOncePod], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  replicas: 2
  volumeClaimTemplates:
    - metadata: {name: own}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 3Gi}}}
  template:
    metadata: {labels: {app: store}}
    spec:
      containers: [{name: c}]
      volumes: [{name: shared, persistentVolumeClaim: {claimName: data}}]
