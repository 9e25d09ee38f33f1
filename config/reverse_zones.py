"""The DNS zones in which addresses are looked up."""

from ipaddress import IPv4Network, IPv6Network

ALL = ("in-addr.arpa", "ip6.arpa")


def holding(network: IPv4Network | IPv6Network) -> str:
    """The narrowest zone that holds a whole range. A label stands for a byte of IPv4, or half a byte of IPv6."""
    bits_in_label = 8 if network.version == 4 else 4
    labels = network.network_address.reverse_pointer.split(".")
    return ".".join(labels[(network.max_prefixlen // bits_in_label) - network.prefixlen // bits_in_label :])
