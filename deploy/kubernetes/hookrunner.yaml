apiVersion: apps/v1
kind: Deployment
metadata:
  name: hookrunner
spec:
  replicas: 1
  selector:
    matchLabels: { app: hookrunner }
  template:
    metadata:
      labels: { app: hookrunner }
    spec:
      containers:
        - name: main
          command: [spyweb, serve, hookrunner]
          resources:
            requests: { cpu: 250m, memory: 512Mi } # Itself and five Lua processes.
            limits: { cpu: "2", memory: 2Gi }
