# Patched into the five services: the image, the way to NATS, and the probes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  template:
    metadata:
      labels: { nats-client: "true" }
    spec:
      terminationGracePeriodSeconds: 30 # A service drains for up to 20.
      containers:
        - name: main
          image: spyweb
          envFrom:
            - configMapRef: { name: settings }
            - secretRef: { name: settings, optional: true }
          env:
            - name: SPYWEB_NATS_PASSWORD
              valueFrom:
                secretKeyRef: { name: nats, key: password }
            - name: SPYWEB_NATS_URL
              value: nats://spyweb:$(SPYWEB_NATS_PASSWORD)@nats:4222
          ports:
            - { name: probes, containerPort: 7978 }
          startupProbe:
            httpGet: { path: /livez, port: probes }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /livez, port: probes }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: probes }
            periodSeconds: 5
            timeoutSeconds: 5
