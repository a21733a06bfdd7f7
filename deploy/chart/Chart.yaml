apiVersion: v2
name: streamsent
description: Live brand sentiment from Kafka, with exact rolling windows and shift alerts
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
