apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "berth.metadata" . | nindent 2 }}
data:
  {{- /* berth refuses an empty file, so no configuration is spelled as one that sets nothing. */}}
  {{- $config := .Values.config | default (dict "apiVersion" "berth.dev/v1" "kind" "Policy") }}
  berth.yaml: {{ ternary $config (toYaml $config) (kindIs "string" $config) | toYaml | indent 2 | trim }}
