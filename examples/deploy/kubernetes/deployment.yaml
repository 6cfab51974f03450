apiVersion: apps/v1
kind: Deployment
metadata:
  name: kabang
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: kabang }
  template:
    metadata:
      labels: { app.kubernetes.io/name: kabang }
    spec:
      serviceAccountName: kabang
      # They would set KABANG_* variables.
      enableServiceLinks: false
      # 5 s to leave the Service, up to 20 s for answers under way, then 5 s for the store.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: kabang }
      containers:
        - name: kabang
          image: kabang
          args: [serve, --config, /etc/kabang/config/kabang.yaml]
          envFrom:
            - secretRef: { name: kabang-environment }
          ports:
            - { name: https, containerPort: 8080 }
          # The port opens once the store is migrated and loaded.
          startupProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 300
          # Neither this nor the next depends on the database: a replica without it still has the fleet in memory.
          livenessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: https, scheme: HTTPS }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: '2', memory: 1Gi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/kabang/config, readOnly: true }
            - { name: tokens, mountPath: /etc/kabang/tokens, readOnly: true }
            - { name: tls, mountPath: /etc/kabang/tls, readOnly: true }
      volumes:
        - { name: config, configMap: { name: kabang } }
        # 288 is the mode 0440, which versions of YAML disagree on how to write.
        - { name: tokens, secret: { secretName: kabang-tokens, defaultMode: 288 } }
        - { name: tls, secret: { secretName: kabang-tls, defaultMode: 288 } }
---
# The account is there to bind a cloud role to, for reading a bucket. Only a kubernetes source needs its token mounted.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kabang
automountServiceAccountToken: false
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kabang
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: kabang }
