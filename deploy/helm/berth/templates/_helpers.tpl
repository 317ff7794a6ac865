{{/* The release's name, with "-berth" added unless it says so already. */}}
{{- define "berth.name" -}}
{{- if contains "berth" .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ .Release.Name }}-berth
{{- end -}}
{{- end -}}

{{- define "berth.account" -}}
{{ .Values.serviceAccount.name | default (include "berth.name" .) }}
{{- end -}}

{{- define "berth.lease" -}}
{{ .Values.lease.name | default (include "berth.name" .) }}
{{- end -}}

{{- define "berth.scheme" -}}
{{ if .Values.tls.secretName }}https{{ else }}http{{ end }}
{{- end -}}

{{- define "berth.selector" -}}
app.kubernetes.io/name: berth
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "berth.labels" -}}
{{ include "berth.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* The metadata of an object that is named after the release, in its namespace. */}}
{{- define "berth.metadata" -}}
name: {{ include "berth.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "berth.labels" . | nindent 2 }}
{{- end -}}

{{- define "berth.subject" -}}
- kind: ServiceAccount
  name: {{ include "berth.account" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
{{- end -}}
