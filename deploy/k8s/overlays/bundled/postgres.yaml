apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres, namespace: regreen}
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/name: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: pgvector/pgvector:0.8.1-pg18
          args: [postgres, -c, max_connections=300]
          env:
            - {name: PGDATA, value: /var/lib/postgresql/pgdata}
            - {name: POSTGRES_INITDB_ARGS, value: --auth-host=scram-sha-256 --encoding=UTF8}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: regreen-servers, key: POSTGRES_PASSWORD}}
            - name: DATABASE_PASSWORD
              valueFrom: {secretKeyRef: {name: regreen-servers, key: DATABASE_PASSWORD}}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe: {tcpSocket: {port: postgres}, periodSeconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: first-start, mountPath: /docker-entrypoint-initdb.d, readOnly: true}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: first-start, configMap: {name: postgres}}
        - {name: socket, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        # A pod's own 64 MiB is too little to build pgvector's index in parallel.
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: postgres, namespace: regreen}
spec:
  selector: {app.kubernetes.io/name: postgres}
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: postgres, namespace: regreen}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: postgres}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: regreen}}}]
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-postgres, namespace: regreen}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: regreen}}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchLabels: {app.kubernetes.io/name: postgres}}}]
      ports: [{port: 5432}]
