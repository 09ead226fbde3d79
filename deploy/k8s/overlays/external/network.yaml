# Change the ports if your servers use others, and narrow each rule with `to`.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-the-servers, namespace: regreen}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: regreen}}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
    - ports: [{port: 4222}]
    - ports: [{port: 6379}]
