{{- $name := include "streamhouse.name" . }}
{{- range $role := splitList " " (include "streamhouse.roles" .) }}
{{- $own := get $.Values $role }}
{{- $pod := dict }}
{{- range $key, $value := $.Values.pods }}{{ $_ := set $pod $key $value }}{{ end }}
{{- range $key, $value := $own }}{{ $_ := set $pod $key $value }}{{ end }}
{{- $tls := and (eq $role "server") $.Values.tls.secret }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty $tls) }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "streamhouse.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
spec:
  serviceName: {{ $name }}-{{ $role }}
  replicas: {{ ternary 0 $own.replicas $.Values.stopped }}
  # No pod of a quorum is ready before the others have started.
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {{- include "streamhouse.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      labels: {{- include "streamhouse.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $role }}
      annotations: {{ merge (dict "checksum/config" (include "streamhouse.config" $ | sha256sum)) ($pod.annotations | default dict) | toJson }}
    spec:
      serviceAccountName: {{ $name }}
      # A release named streamhouse would get variables that look like its settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        {{- with $.Values.user }}
        runAsUser: {{ int64 . }}
        runAsGroup: {{ int64 . }}
        fsGroup: {{ int64 . }}
        fsGroupChangePolicy: OnRootMismatch
        {{- end }}
        seccompProfile: {type: RuntimeDefault}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $pod $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- if not $pod.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "streamhouse.selector" $ | nindent 20 }}
                    app.kubernetes.io/component: {{ $role }}
      {{- end }}
      containers:
        - name: {{ $role }}
          image: {{ printf "%s:%s" $.Values.image.repository ($own.imageTag | default $.Values.image.tag | default $.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [run, {{ $role }}, --data, /var/lib/streamhouse, --config, /etc/streamhouse/config/streamhouse.conf]
          env: {{- include "streamhouse.environment" (list $ $role) | nindent 12 }}
            {{- with $pod.javaOptions }}
            - name: STREAMHOUSE_JAVA_OPTS
              value: {{ quote . }}
            {{- end }}
            {{- with $pod.env }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- with $pod.envFrom }}
          envFrom: {{ toJson . }}
          {{- end }}
          ports:
            - {name: http, containerPort: 7480}
            {{- if eq $role "server" }}
            - {name: postgres, containerPort: 7481}
            - {name: flight, containerPort: 7482}
            - {name: redis, containerPort: 7485}
            - {name: jobs, containerPort: 7486}
            {{- end }}
          readinessProbe:
            httpGet: {path: /v1/health, port: http, scheme: {{ $scheme }}}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          # Not the health route: a role that waits for another is not mended by a restart.
          startupProbe:
            httpGet: {path: /v1/live, port: http, scheme: {{ $scheme }}}
            periodSeconds: 3
            failureThreshold: 200
          livenessProbe:
            httpGet: {path: /v1/live, port: http, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- if eq $role "server" }}
          # Clients are still sent here until the Service has heard that the pod is going.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          {{- end }}
          resources: {{ toJson $own.resources }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/streamhouse}
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/streamhouse/config, readOnly: true}
            {{- if eq $role "server" }}
            - {name: secret, mountPath: /etc/streamhouse/secret, readOnly: true}
            {{- end }}
            {{- if $tls }}
            - {name: tls, mountPath: /etc/streamhouse/tls, readOnly: true}
            {{- end }}
            {{- with $pod.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: config
          configMap: {name: {{ $name }}}
        {{- if not $own.volume }}
        - {name: data, emptyDir: {}}
        {{- end }}
        {{- if eq $role "server" }}
        - name: secret
          secret:
            secretName: {{ quote $.Values.secret }}
            items: [{key: secret-key, path: secret.key}]
        {{- end }}
        {{- if $tls }}
        - name: tls
          secret: {secretName: {{ quote $tls }}}
        {{- end }}
        {{- with $pod.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
  {{- with $own.volume }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .size }}}
  {{- end }}
---
# Gives each pod its name, also before it is ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "streamhouse.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "streamhouse.selector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
  ports:
    - {name: http, port: 7480, targetPort: http}
{{- if gt (int $own.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "streamhouse.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "streamhouse.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
{{- end }}
{{- end }}
