apiVersion: apps/v1
kind: Deployment
metadata:
  name: fetcher
spec:
  # No replicas here: the autoscaler sets them.
  selector:
    matchLabels: { app: fetcher }
  template:
    metadata:
      labels: { app: fetcher }
    spec:
      # The pod's first process then collects those that Chromium leaves when it ends.
      shareProcessNamespace: true
      volumes:
        - name: scratch # Chromium's working files. Profiles are kept by the store.
          emptyDir: { sizeLimit: 2Gi }
      containers:
        - name: main
          command: [spyweb, serve, fetcher]
          volumeMounts:
            - { name: scratch, mountPath: /tmp }
          resources:
            requests: { cpu: 500m, memory: 256Mi } # Itself and three parser processes.
            limits: { cpu: "2", memory: 3Gi } # With room for browsers.
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fetcher
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: fetcher }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
