"""The parts of a pod that every workload takes, in Kubernetes' own shapes, and what Eyewall's own pods already hold.

Each class has the name of Kubernetes' type, which is how `components/pod_settings.py` finds the SDK's class for it.
"""
