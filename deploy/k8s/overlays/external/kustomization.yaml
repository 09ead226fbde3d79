# Regreen on your own PostgreSQL, NATS and Redis. Set the image and the host below.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - network.yaml
images:
  - {name: regreen, newName: registry.example.com/regreen, newTag: 0.1.0}
patches:
  - target: {kind: Ingress}
    patch: |
      - {op: replace, path: /spec/rules/0/host, value: regreen.example.com}
      - {op: replace, path: /spec/tls/0/hosts/0, value: regreen.example.com}
configMapGenerator:
  - {name: regreen-settings, namespace: regreen, files: [regreen.yaml]}
# `regreen kubernetes-secrets` makes these files.
secretGenerator:
  - {name: regreen-servers, namespace: regreen, envs: [regreen-secrets/servers.env]}
  - {name: regreen-reading, namespace: regreen, envs: [regreen-secrets/reading.env]}
  - {name: regreen-webhooks, namespace: regreen, envs: [regreen-secrets/webhooks.env]}
  - {name: regreen-models, namespace: regreen, envs: [regreen-secrets/models.env]}
  - {name: regreen-operator, namespace: regreen, envs: [regreen-secrets/operator.env]}
  - {name: regreen-console, namespace: regreen, envs: [regreen-secrets/console.env]}
  - {name: regreen-keys, namespace: regreen, files: [regreen-secrets/proof-key.pem]}
