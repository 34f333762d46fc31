# The five services on NATS. The manual is docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: spyweb

images:
  - name: spyweb
    newName: registry.example.com/spyweb # Where you pushed the image.
    newTag: "1"
  - name: nats
    newTag: 2.15.3-alpine

resources:
  - kubernetes/namespace.yaml
  - kubernetes/network-policies.yaml
  - kubernetes/nats.yaml
  - kubernetes/store.yaml
  - kubernetes/scheduler.yaml
  - kubernetes/fetcher.yaml
  - kubernetes/hookrunner.yaml
  - kubernetes/api.yaml

configMapGenerator:
  - name: settings # The environment of all five services.
    literals:
      - SPYWEB_PROBE_PORT=7978
  - name: nats
    files:
      - kubernetes/nats.conf

patches:
  - path: kubernetes/every-pod.yaml
    target: { kind: Deployment|StatefulSet }
  - path: kubernetes/every-service.yaml
    target: { kind: Deployment|StatefulSet, name: store|scheduler|fetcher|hookrunner|api }
