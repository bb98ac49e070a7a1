apiVersion: v2
name: nythronix
description: 'AI workers for on-call teams: reads run at once, changes wait for a person, everything is audited'
type: application
version: 0.2.0
appVersion: 0.2.0
# gRPC probes.
kubeVersion: '>=1.27.0-0'
