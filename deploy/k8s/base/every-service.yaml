# What the five Deployments have in common.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata:
      labels: {regreen.dev/role: service}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080", prometheus.io/path: /metrics}
    spec:
      enableServiceLinks: false
      # The pause container is then process 1, and reaps what each `git fetch` leaves behind.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {regreen.dev/role: service}}
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: regreen
          image: regreen
          env:
            - {name: REGREEN_CONFIG, value: /etc/regreen/regreen.yaml}
            - {name: REGREEN_SANDBOX__KIND, value: kubernetes}
            - name: REGREEN_DATABASE_URL
              valueFrom: {secretKeyRef: {name: regreen-servers, key: REGREEN_DATABASE_URL}}
            - name: REGREEN_NATS_URL
              valueFrom: {secretKeyRef: {name: regreen-servers, key: REGREEN_NATS_URL}}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/regreen, readOnly: true}
            - {name: state, mountPath: /var/lib/regreen}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: settings
          configMap: {name: regreen-settings}
        - name: state
          emptyDir: {sizeLimit: 30Gi}  # Clones and caches, which disk_quota_mb keeps near 20 GiB.
        - name: tmp
          emptyDir: {sizeLimit: 2Gi}
