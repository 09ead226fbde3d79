# Whoever can make a Job here can read this namespace's Secrets, so it holds none but image pull secrets.
apiVersion: v1
kind: ServiceAccount
metadata: {name: sandbox, namespace: regreen-sandbox}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: operator, namespace: regreen}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: run-checks, namespace: regreen-sandbox}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, delete]}
  - {apiGroups: [""], resources: [pods, events], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: run-checks, namespace: regreen-sandbox}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: run-checks}
subjects:
  - {kind: ServiceAccount, name: operator, namespace: regreen}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: checks, namespace: regreen-sandbox}
spec:
  hard: {pods: "24", requests.cpu: "16", requests.memory: 32Gi}
---
# The operator's one port for sandboxes is all that they reach: no DNS, no other pod, no internet.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-the-operator, namespace: regreen-sandbox}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: regreen}}
          podSelector: {matchLabels: {app.kubernetes.io/component: operator}}
      ports: [{port: 8081}]
