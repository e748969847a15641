{{/* Short enough that a stateful set's revision label, which adds the role and a hash, stays within 63 characters. */}}
{{- define "streamhouse.name" -}}
{{- if or (gt (len .Release.Name) 40) (not (regexMatch "^[a-z]([-a-z0-9]*[a-z0-9])?$" .Release.Name)) -}}
{{- fail "The release's name must start with a letter, and have at most 40 letters, digits and hyphens" -}}
{{- end -}}
{{- .Release.Name -}}
{{- end -}}

{{- define "streamhouse.selector" -}}
app.kubernetes.io/name: streamhouse
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "streamhouse.labels" -}}
{{ include "streamhouse.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end -}}

{{/* The roles that this release runs itself, between spaces. */}}
{{- define "streamhouse.roles" -}}
server
{{- if not (or .Values.zookeeper.external (and .Values.fluss.external .Values.flink.external)) }} zookeeper{{ end }}
{{- if not .Values.fluss.external }} coordinator tablet{{ end }}
{{- if not .Values.flink.external }} jobmanager taskmanager{{ end }}
{{- end -}}

{{- define "streamhouse.domain" -}}
{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
{{- end -}}

{{/* host:port of the first pods of a role. Takes the root, the role, the port and how many. */}}
{{- define "streamhouse.addresses" -}}
{{- $root := index . 0 -}}
{{- $role := index . 1 -}}
{{- $port := index . 2 -}}
{{- $set := printf "%s-%s" (include "streamhouse.name" $root) $role -}}
{{- range $index := until (int (index . 3)) -}}
{{ if $index }},{{ end }}{{ $set }}-{{ $index }}.{{ $set }}.{{ include "streamhouse.domain" $root }}:{{ $port }}
{{- end -}}
{{- end -}}
