{{- $name := include "streamhouse.name" . }}
{{- if .Values.monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  labels: {{- include "streamhouse.labels" . | nindent 4 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "streamhouse.selector" . | nindent 6 }}
      app.kubernetes.io/component: server
  podMetricsEndpoints:
    - port: http
      path: /metrics
      authorization:
        credentials: {name: {{ quote .Values.secret }}, key: admin-token}
      {{- with .Values.tls.secret }}
      scheme: https
      tlsConfig:
        serverName: {{ $name }}.{{ include "streamhouse.domain" $ }}
        ca:
          secret: {name: {{ quote . }}, key: ca.crt}
      {{- end }}
{{- end }}
{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{- include "streamhouse.labels" . | nindent 4 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "files/alerts.yaml"
    | replace "job=\"streamhouse\"" (printf "job=\"%s/%s\"" .Release.Namespace $name)
    | replace "5000000000" (.Values.monitoring.retainedLogBytes | int64 | toString)
    | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels: {{- include "streamhouse.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  streamhouse.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
