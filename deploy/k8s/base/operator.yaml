apiVersion: apps/v1
kind: Deployment
metadata: {name: operator, namespace: regreen}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: operator}
      annotations: {regreen.dev/image: regreen}
    spec:
      serviceAccountName: operator
      containers:
        - name: regreen
          args: [serve, operator, --host, 0.0.0.0]
          envFrom:
            - secretRef: {name: regreen-operator}
          env:
            - name: REGREEN_REDIS_URL
              valueFrom: {secretKeyRef: {name: regreen-servers, key: REGREEN_REDIS_URL}}
            - name: REGREEN_PROOF_KEY
              value: /etc/regreen-keys/proof-key.pem
            - name: REGREEN_SANDBOX__KUBERNETES__ADDRESS
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: REGREEN_SANDBOX__KUBERNETES__AGENT_IMAGE
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['regreen.dev/image']"}}
          ports:
            - {name: sandbox, containerPort: 8081}
          volumeMounts:
            - {name: keys, mountPath: /etc/regreen-keys, readOnly: true}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
      volumes:
        - name: keys
          secret: {secretName: regreen-keys, defaultMode: 0440}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: operator, namespace: regreen}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: operator}
  minReplicas: 2
  maxReplicas: 5
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: operator, namespace: regreen}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: operator}
