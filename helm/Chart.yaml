apiVersion: v2
name: streamhouse
description: Streamhouse as a cluster, with PostgreSQL for its catalog and S3 for its files.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
