# Our own stand-in for Cilium's chart. It shares that chart's names, selectors and value paths, and runs nothing.
apiVersion: v2
name: cilium
version: 1.18.12
appVersion: 1.18.12
