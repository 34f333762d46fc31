apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
spec:
  replicas: 1 # Never more: one process owns the database.
  serviceName: store
  selector:
    matchLabels: { app: store }
  template:
    metadata:
      labels: { app: store }
    spec:
      containers:
        - name: main
          command: [spyweb, serve, store]
          volumeMounts:
            - { name: files, subPath: project, mountPath: /project }
            - { name: files, subPath: state, mountPath: /var/lib/spyweb }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { cpu: "2", memory: 1Gi }
      initContainers:
        # Puts an uploaded backup in place, at the one moment when the store is surely stopped.
        - name: restore
          image: spyweb
          command:
            - sh
            - -c
            - | # One that is refused changes nothing, and must not keep the store down.
              upload=/var/lib/spyweb/restore
              if [ -e $upload ]; then spyweb restore --force $upload; rm $upload; fi
          volumeMounts:
            - { name: files, subPath: project, mountPath: /project }
            - { name: files, subPath: state, mountPath: /var/lib/spyweb }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            requests: { cpu: 10m, memory: 16Mi }
            limits: { cpu: "1", memory: 256Mi }
  volumeClaimTemplates:
    - metadata:
        name: files
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
