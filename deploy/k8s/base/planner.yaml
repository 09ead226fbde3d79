apiVersion: apps/v1
kind: Deployment
metadata: {name: planner, namespace: regreen}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: planner}
  template:
    metadata:
      labels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: planner}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: regreen
          args: [serve, planner, --host, 0.0.0.0]
          envFrom:
            - secretRef: {name: regreen-reading}
            - secretRef: {name: regreen-models}
          resources:
            requests: {cpu: 100m, memory: 384Mi}
            limits: {memory: 1536Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: planner, namespace: regreen}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: planner}
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: planner, namespace: regreen}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: planner}
