apiVersion: v1
kind: Service
metadata:
  {{- include "berth.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  # Cursors and the event history belong to one replica.
  sessionAffinity: ClientIP
  selector:
    {{- include "berth.selector" . | nindent 4 }}
  ports:
    - name: {{ include "berth.scheme" . }}
      port: {{ .Values.service.port }}
      targetPort: {{ include "berth.scheme" . }}
