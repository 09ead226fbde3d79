# An overlay supplies the ConfigMap regreen-settings and the Secrets. See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespaces.yaml
  - collector.yaml
  - diagnoser.yaml
  - planner.yaml
  - operator.yaml
  - console.yaml
  - migration.yaml
  - sandbox.yaml
  - network.yaml
  - ingress.yaml
patches:
  - path: every-service.yaml
    target: {kind: Deployment}
configurations:
  - image-fields.yaml
