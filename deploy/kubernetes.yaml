# A fleet on Kafka. Push the image from "make dist" to your registry, name it
# and your brokers below, and make the two tokens and a certificate first:
#
#   kubectl create secret generic sluice \
#     --from-literal=SLUICE_TOKEN="$(openssl rand -hex 32)" \
#     --from-literal=SLUICE_OPERATOR_TOKEN="$(openssl rand -hex 32)"
#   kubectl create secret tls sluice-tls --cert tls.crt --key tls.key
#
# The certificate must name the service, such as sluice.NAMESPACE.svc. A renewed
# certificate, and changed rules, policies and exceptions, reload by themselves.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice
data:
  sluice.yaml: |
    brokers: [kafka:9092]
    listen: ":7700"
    tls_cert: /tls/tls.crt
    tls_key: /tls/tls.key
    # Relative paths name other keys of this ConfigMap.
    allow_file: allow.yaml
    mode: enforce
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice
spec:
  replicas: 3
  selector:
    matchLabels: {app: sluice}
  template:
    metadata:
      labels: {app: sluice}
      # For a Prometheus that discovers pods by annotation. Name its job "sluice".
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/scheme: https
        prometheus.io/port: "7700"
        prometheus.io/path: /metrics
    spec:
      # Kubernetes would otherwise set SLUICE_ variables of its own for the service.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sluice
          image: registry.example/sluice:devel
          args: [serve, --config, /config/sluice.yaml]
          envFrom:
            - secretRef: {name: sluice}
          ports:
            - {name: https, containerPort: 7700}
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
          resources:
            requests: {cpu: "2", memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /config, readOnly: true}
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        # Restrictions live in Kafka. This holds only the audit log, which is read from there.
        - {name: data, emptyDir: {}}
        - {name: config, configMap: {name: sluice}}
        - {name: tls, secret: {secretName: sluice-tls}}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice
spec:
  selector: {app: sluice}
  ports:
    - {name: https, port: 7700, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: sluice}
