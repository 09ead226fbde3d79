apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: nothing-but-dns, namespace: regreen}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
# Forges, models, chats and registries. Add a policy for one on another port or in this cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: services, namespace: regreen}
spec:
  podSelector: {matchLabels: {regreen.dev/role: service}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {regreen.dev/monitoring: "true"}}}]
      ports: [{port: 8080}]
  egress:
    - to:
        - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16, 100.100.100.200/32]}
        - ipBlock: {cidr: "::/0", except: ["fe80::/10", "fd00:ec2::254/128"]}
      ports: [{port: 443}, {port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: from-the-ingress, namespace: regreen}
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [collector, console]}]
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {regreen.dev/ingress: "true"}}}]
      ports: [{port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: operator, namespace: regreen}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: operator}}
  policyTypes: [Ingress, Egress]
  ingress:
    # 8082 serves nothing. Only the sandbox's own policy closes it, so a pod that reaches it is not confined.
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: regreen-sandbox}}}]
      ports: [{port: 8081}, {port: 8082}]
  egress:
    # The Kubernetes API, which no selector can name on every cluster.
    - ports: [{port: 443}, {port: 6443}, {port: 8443}]
