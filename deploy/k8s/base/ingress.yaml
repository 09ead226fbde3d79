# Paths are listed one by one, so that /metrics and the probes stay inside. An overlay sets the host.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: regreen, namespace: regreen}
spec:
  tls:
    - {hosts: [regreen.example.com], secretName: regreen-tls}
  rules:
    - host: regreen.example.com
      http:
        paths:
          - {path: /webhooks, pathType: Prefix, backend: {service: {name: collector, port: {name: http}}}}
          - {path: /, pathType: Exact, backend: &console {service: {name: console, port: {name: http}}}}
          - {path: /api, pathType: Prefix, backend: *console}
          - {path: /mcp, pathType: Prefix, backend: *console}
          - {path: /sign-in, pathType: Prefix, backend: *console}
          - {path: /sign-out, pathType: Prefix, backend: *console}
          - {path: /static, pathType: Prefix, backend: *console}
          # ingress-nginx takes a dot in no other type of path.
          - {path: /console.js, pathType: ImplementationSpecific, backend: *console}
          - {path: /incidents, pathType: Prefix, backend: *console}
          - {path: /queue, pathType: Prefix, backend: *console}
          - {path: /approvals, pathType: Prefix, backend: *console}
          - {path: /knowledge, pathType: Prefix, backend: *console}
          - {path: /flaky, pathType: Prefix, backend: *console}
          - {path: /skips, pathType: Prefix, backend: *console}
          - {path: /dead-letters, pathType: Prefix, backend: *console}
          - {path: /pauses, pathType: Prefix, backend: *console}
