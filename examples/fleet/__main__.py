"""A stack's name picks its cluster: `pulumi up --stack eu`."""

import fleet
import pulumi

if pulumi.get_stack() not in fleet.CLUSTERS:
    raise pulumi.RunError(f"Name the stack after a cluster: {', '.join(fleet.CLUSTERS)}.")
network = fleet.declare(pulumi.get_stack())
pulumi.export("firewallPorts", network.firewall_ports)
