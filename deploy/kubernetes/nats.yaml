apiVersion: apps/v1
kind: Deployment
metadata:
  name: nats
spec:
  replicas: 1
  strategy: { type: Recreate } # Two servers at once would split the services between them.
  selector:
    matchLabels: { app: nats }
  template:
    metadata:
      labels: { app: nats }
    spec:
      containers:
        - name: main
          image: nats
          command: [nats-server, --config, /etc/nats/nats.conf]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: { name: nats, key: password }
            - name: QUOTED_PASSWORD # Bare, one that starts with a digit is read as a number.
              value: '"$(PASSWORD)"'
          ports:
            - { name: clients, containerPort: 4222 }
            - { name: monitor, containerPort: 8222 }
          livenessProbe:
            httpGet: { path: "/healthz?js-enabled-only=true", port: monitor }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - { name: config, mountPath: /etc/nats }
            - { name: jetstream, mountPath: /data }
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { cpu: "1", memory: 512Mi }
      volumes:
        - name: config
          configMap: { name: nats }
        - name: jetstream # Only work in flight; the store has all the state.
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: { app: nats }
  ports:
    - { name: clients, port: 4222, targetPort: clients }
