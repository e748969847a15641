{{- include "streamhouse.requireSafeChange" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "streamhouse.name" . }}
  labels: {{- include "streamhouse.labels" . | nindent 4 }}
data:
  streamhouse.conf: | {{- include "streamhouse.config" . | trim | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "streamhouse.name" . }}
  labels: {{- include "streamhouse.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
