name: eyewall
description: A Kubernetes cluster's network layer
runtime:
  name: python
  options:
    virtualenv: .venv
