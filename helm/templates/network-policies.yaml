{{- if .Values.networkPolicy.enabled }}
# Whoever reaches ZooKeeper, Fluss or Flink is trusted like an administrator.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "streamhouse.name" . }}-private
  labels: {{- include "streamhouse.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "streamhouse.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "streamhouse.selector" . | nindent 14 }}
        {{- with .Values.networkPolicy.trusted }}{{ toYaml . | nindent 8 }}{{ end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "streamhouse.name" . }}-clients
  labels: {{- include "streamhouse.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "streamhouse.selector" . | nindent 6 }}
      app.kubernetes.io/component: server
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7480}, {port: 7481}, {port: 7482}, {port: 7485}]
      {{- with .Values.networkPolicy.clients }}
      from: {{ toJson . }}
      {{- end }}
{{- end }}
