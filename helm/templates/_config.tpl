{{/* The one configuration file of all roles. It holds no secret. */}}
{{- define "streamhouse.config" -}}
{{- $values := .Values -}}
{{- $storage := required "Set storage to s3://bucket/prefix" $values.storage | default "" | trimSuffix "/" -}}
{{- if not (or $values.tls.secret $values.tls.allowPlaintext) -}}
{{- fail "Set tls.secret, or on a network that you trust, tls.allowPlaintext=true" -}}
{{- end -}}
{{- if and (not $values.fluss.external) (gt (int $values.fluss.replicas) (int $values.tablet.replicas)) -}}
{{- fail "fluss.replicas is more than tablet.replicas: each copy of a table needs a tablet server of its own" -}}
{{- end -}}
{{- /* Three tablet servers are enough to find the rest, so that adding one restarts nothing. */ -}}
{{- $own := dict
  "catalog.url" (required "Set catalog.url to postgresql://user@host:5432/database" $values.catalog.url)
  "server.url" (printf "http://%s-jobs.%s:7486" (include "streamhouse.name" .) (include "streamhouse.domain" .))
  "zookeeper.servers" $values.zookeeper.external
  "fluss.servers" ($values.fluss.external | default (printf "%s,%s" (include "streamhouse.addresses" (list . "coordinator" 7491 1)) (include "streamhouse.addresses" (list . "tablet" 7492 (min 3 $values.tablet.replicas)))))
  "fluss.replicas" $values.fluss.replicas
  "fluss.remote_storage" (printf "%s/fluss" $storage)
  "fluss.user" $values.fluss.user
  "flink.url" $values.flink.external
  "flink.storage" (printf "%s/flink" $storage)
  "warehouse" (printf "%s/warehouse" $storage)
  "s3.endpoint" $values.s3.endpoint
  "s3.region" $values.s3.region
-}}
{{- if has "zookeeper" (splitList " " (include "streamhouse.roles" .)) -}}
{{- $_ := set $own "zookeeper.servers" (include "streamhouse.addresses" (list . "zookeeper" 7490 $values.zookeeper.replicas)) -}}
{{- end -}}
{{- range $key, $_ := $values.config -}}
{{- if hasKey $own $key -}}
{{- fail (printf "config has %s, which the chart makes from its other values" $key) -}}
{{- end -}}
{{- end -}}
{{- range $key, $value := merge $own $values.config -}}
{{- $text := ternary (toJson $value) (toString $value) (kindIs "float64" $value) -}}
{{- if $text -}}
{{ $key }} = "{{ $text }}"
{{ end -}}
{{- end -}}
{{- end -}}

{{/* A role's environment, with only those secrets that it needs. Takes the root and the role. */}}
{{- define "streamhouse.environment" -}}
{{- $root := index . 0 -}}
{{- $role := index . 1 -}}
{{- $secret := required "Set secret to the name of a Secret: docs/kubernetes.md lists its keys" $root.Values.secret -}}
{{- $keys := list -}}
{{- if ne $role "zookeeper" }}{{ $keys = list "fluss-password" "s3-access-key" "s3-secret-key" }}{{ end -}}
{{- if eq $role "server" }}{{ $keys = concat $keys (list "admin-token" "catalog-password") }}{{ end -}}
- name: POD_NAME
  valueFrom:
    fieldRef: {fieldPath: metadata.name}
- name: STREAMHOUSE_NODE_ADDRESS
  value: $(POD_NAME).{{ include "streamhouse.name" $root }}-{{ $role }}.{{ include "streamhouse.domain" $root }}
- name: STREAMHOUSE_NODE_BIND
  value: 0.0.0.0
{{- range $keys }}
- name: STREAMHOUSE_{{ . | upper | replace "-" "_" }}
  valueFrom:
    secretKeyRef: {name: {{ $secret | quote }}, key: {{ . }}{{ if hasPrefix "s3-" . }}, optional: true{{ end }}}
{{- end }}
{{- if eq $role "server" }}
- name: STREAMHOUSE_SECRET_KEY_FILE
  value: /etc/streamhouse/secret/secret.key
- name: STREAMHOUSE_LISTEN_ADDRESS
  value: 0.0.0.0
{{- if $root.Values.tls.secret }}
- name: STREAMHOUSE_TLS_CERTIFICATE
  value: /etc/streamhouse/tls/tls.crt
- name: STREAMHOUSE_TLS_PRIVATE_KEY
  value: /etc/streamhouse/tls/tls.key
{{- else }}
- name: STREAMHOUSE_LISTEN_ALLOW_PLAINTEXT
  value: "true"
{{- end }}
{{- end }}
{{- end -}}

{{/* Refuses an upgrade that would lose data. New ZooKeeper members could form a majority that knows nothing. */}}
{{- define "streamhouse.requireSafeChange" -}}
{{- $before := dig "data" "streamhouse.conf" "" (lookup "v1" "ConfigMap" .Release.Namespace (include "streamhouse.name" .)) -}}
{{- $after := include "streamhouse.config" . -}}
{{- $fixed := dict "storage" "(?m)^warehouse = .*$" -}}
{{- if not .Values.zookeeper.external }}{{ $_ := set $fixed "zookeeper.replicas" "(?m)^zookeeper\\.servers = .*$" }}{{ end -}}
{{- range $value, $line := $fixed -}}
{{- if and $before (ne (regexFind $line $before) (regexFind $line $after)) -}}
{{- fail (printf "%s cannot change after the installation, which has %s" $value (regexFind $line $before)) -}}
{{- end -}}
{{- end -}}
{{- end -}}
