apiVersion: apps/v1
kind: Deployment
metadata: {name: console, namespace: regreen}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: console}
  template:
    metadata:
      labels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: console}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: regreen
          args: [serve, console, --host, 0.0.0.0]
          envFrom:
            - secretRef: {name: regreen-reading}
            - secretRef: {name: regreen-console}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata: {name: console, namespace: regreen}
spec:
  selector: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: console}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: console, namespace: regreen}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: console}
  minReplicas: 1
  maxReplicas: 3
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: console, namespace: regreen}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: console}
