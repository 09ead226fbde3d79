apiVersion: batch/v1
kind: Job
metadata: {name: migration, namespace: regreen}
spec:
  backoffLimit: 10
  ttlSecondsAfterFinished: 30  # A Job cannot be changed, so it must be gone before the next release is applied.
  template:
    metadata:
      labels: {app.kubernetes.io/name: regreen, app.kubernetes.io/component: migration}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: regreen
          image: regreen
          args: [migrate]
          env:
            - name: REGREEN_DATABASE_URL
              valueFrom: {secretKeyRef: {name: regreen-servers, key: REGREEN_DATABASE_URL}}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
