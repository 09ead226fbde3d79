apiVersion: apps/v1
kind: Deployment
metadata: {name: diagnoser, namespace: regreen}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: diagnoser}
  template:
    metadata:
      labels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: diagnoser}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: regreen
          args: [serve, diagnoser, --host, 0.0.0.0]
          envFrom:
            - secretRef: {name: regreen-reading}
            - secretRef: {name: regreen-models}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: diagnoser, namespace: regreen}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: diagnoser}
  minReplicas: 1
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: diagnoser, namespace: regreen}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: diagnoser}
