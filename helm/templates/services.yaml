apiVersion: v1
kind: Service
metadata:
  name: {{ include "streamhouse.name" . }}
  labels: {{- include "streamhouse.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "streamhouse.selector" . | nindent 4 }}
    app.kubernetes.io/component: server
  ports:
    - {name: http, port: 7480, targetPort: http}
    - {name: postgres, port: 7481, targetPort: postgres}
    - {name: flight, port: 7482, targetPort: flight}
    - {name: redis, port: 7485, targetPort: redis}
---
# Apart from the one above, so that a load balancer never exposes this port, which has no TLS.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "streamhouse.name" . }}-jobs
  labels: {{- include "streamhouse.labels" . | nindent 4 }}
spec:
  selector: {{- include "streamhouse.selector" . | nindent 4 }}
    app.kubernetes.io/component: server
  ports:
    - {name: jobs, port: 7486, targetPort: jobs}
