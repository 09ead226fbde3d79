apiVersion: apps/v1
kind: Deployment
metadata: {name: collector, namespace: regreen}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: collector}
  template:
    metadata:
      labels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: collector}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: regreen
          args: [serve, collector, --host, 0.0.0.0]
          envFrom:
            - secretRef: {name: regreen-reading}
            - secretRef: {name: regreen-webhooks}
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata: {name: collector, namespace: regreen}
spec:
  selector: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: collector}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: collector, namespace: regreen}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: collector}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: collector, namespace: regreen}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: collector}
