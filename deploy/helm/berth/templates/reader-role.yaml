{{- if .Values.rbac.create }}
# berth asks whether a reader may use the request's path, with /berth in front.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "berth.name" . }}-reader
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  - {nonResourceURLs: [/berth/*], verbs: [get]}
{{- with .Values.rbac.readers }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "berth.name" $ }}-reader
  labels:
    {{- include "berth.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "berth.name" $ }}-reader
subjects:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
