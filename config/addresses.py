"""Addresses, ranges and endpoints, in the forms that people paste."""

import ipaddress
import re
from collections.abc import Iterable
from typing import Annotated, NamedTuple

from eyewall.config import values
from eyewall.config.problems import show
from eyewall.config.spans import Address as Address
from eyewall.config.spans import Network as Network


def as_address(host: str) -> Address | None:
    """Return the address that `host` spells, or None for anything else."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return None if "%" in host else address


def is_loopback(host: str) -> bool:
    address = as_address(host)
    return address.is_loopback if address else host == "localhost"


def parse_address(value: object) -> Address:
    address = as_address(str(value)) if isinstance(value, str | Address) else None
    if address is None:
        raise ValueError(f"{show(value)} is not an IP address. Write one such as 192.0.2.10 or 2001:db8::10.")
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        raise ValueError(f"{show(value)} is an IPv4 address in IPv6 form. Write {address.ipv4_mapped}.")
    return address


def parse_network(value: object) -> Network:
    written = str(value) if isinstance(value, str | Network) else ""
    if re.search(r"/[0-9]+[,\s]+\S", written):
        raise ValueError(f"{show(value)} holds several ranges in one string. Write them as a list.")
    base, _, prefix = written.partition("/")
    address = as_address(base)
    if address is None or not re.fullmatch(r"0|[1-9][0-9]{0,2}", prefix) or int(prefix) > address.max_prefixlen:
        raise ValueError(f"{show(value)} is not a range. Write address/prefix, such as 10.20.0.0/14 or fd00:20::/56.")
    network = ipaddress.ip_network(written, strict=False)
    if network.network_address != address:
        raise ValueError(
            f"{written} has host bits set: it really means {network}, from {network[0]} to {network[-1]}. "
            f"Write {network} if you mean that, or use a longer prefix."
        )
    return network


def join_host_port(host: object, port: object) -> str:
    return f"[{host}]:{port}" if ":" in str(host) else f"{host}:{port}"


def split_host_port(written: str) -> tuple[str, int | None]:
    """Split `host`, `host:port`, a bare IPv6 address or `[address]:port`."""
    if written.count(":") > 1 and "[" not in written:
        return written, None
    parts = re.fullmatch(r"(?:\[([^\[\]]*:[^\[\]]*)\]|([^\[\]:]*))(?::([0-9]{1,5}))?", written)
    if parts is None or (parts[3] is not None and not 1 <= int(parts[3]) <= 65535):
        raise ValueError(
            f"{show(written)} is not a host with an optional port. Write host, host:6443 or [2001:db8::1]:6443; "
            "only IPv6 takes brackets, and ports run from 1 to 65535."
        )
    return parts[1] or parts[2], int(parts[3]) if parts[3] else None


class Server(NamedTuple):
    """A name or bare address, and the port if one was written."""

    host: str
    port: int | None = None

    def __str__(self) -> str:
        return self.host if self.port is None else join_host_port(self.host, self.port)


def parse_server(value: object) -> Server:
    """Read a name, an address or a pasted https URL."""
    if not isinstance(value, str | Address | Server):
        raise ValueError(f"{show(value)} is not a host. Write a name, an IP address or an https URL.")
    written, default_port = str(value), None
    if "@" in written:
        # The value may hold a password, so it is not repeated.
        raise ValueError("holds a user name or password, which would be stored in a ConfigMap. Give the host alone.")
    scheme, is_url, rest = written.partition("://")
    if is_url:
        if scheme.lower() != "https":
            raise ValueError(f"{show(value)} is not an https URL, and the API server speaks nothing else. Use https.")
        written, default_port = rest.removesuffix("/"), 443
    if re.search(r"[/?#]", written):
        raise ValueError(
            f"{show(value)} has a path, which pods cannot pass to the API server. Give host and port only."
        )
    host, port = split_host_port(written)
    if as_address(host):
        return Server(str(parse_address(host)), port or default_port)
    name = host.removesuffix(".")
    if not name.isascii() or not values.is_dns_name(name.lower()) or name.rpartition(".")[2].isdigit():
        raise ValueError(f"{show(value)} is neither a host name nor an IP address. Write one such as api.example.com.")
    return Server(name.lower(), port or default_port)


class Resolver(NamedTuple):
    address: Address
    port: int = 53

    def __str__(self) -> str:
        return str(self.address) if self.port == 53 else join_host_port(self.address, self.port)


def parse_resolver(value: object) -> Resolver:
    written = str(value) if isinstance(value, str | Address | Resolver) else ""
    try:
        host, port = split_host_port(written)
        return Resolver(parse_address(host), port or 53)
    except ValueError:
        raise ValueError(
            f"{show(value)} is not a resolver. Write an IP address with an optional port, such as 192.0.2.53, "
            "192.0.2.53:5353 or [2001:db8::53]:5353; a name would need DNS to work already."
        ) from None


class Block(NamedTuple):
    """The addresses from `first` to `last`. `network` is set where they were written as a range."""

    first: Address
    last: Address
    network: Network | None = None

    @classmethod
    def of(cls, item: Address | Network) -> "Block":
        return cls(item.network_address, item.broadcast_address, item) if isinstance(item, Network) else cls(item, item)

    def overlaps(self, other: "Block") -> bool:
        same_family = self.first.version == other.first.version
        return same_family and int(self.first) <= int(other.last) and int(other.first) <= int(self.last)

    def __str__(self) -> str:
        return str(self.network or f"{self.first}-{self.last}")


def parse_block(value: object) -> Block:
    written = str(value) if isinstance(value, Block) else value
    if not isinstance(written, str) or "/" in written:
        return Block.of(parse_network(written))
    start, is_span, stop = written.partition("-")
    first, last = parse_address(start.strip()), parse_address((stop if is_span else start).strip())
    if first.version != last.version or int(first) > int(last):
        raise ValueError(f"{show(value)} holds no address. Write the lower address first, and both in one IP family.")
    return Block(first, last)


def of_family(networks: Iterable[Network], family: int) -> list[Network]:
    return [network for network in networks if network.version == family]


def contains(outer: Network, inner: Network) -> bool:
    return inner[0] in outer and inner[-1] in outer


_STRING = {"type": "string"}
IpAddress = Annotated[Address, values.Parsed(parse_address, _STRING, str)]
Cidr = Annotated[Network, values.Parsed(parse_network, _STRING, str)]
Cidrs = Annotated[tuple[Cidr, ...], values.OneOrMany()]
ServerAddress = Annotated[Server, values.Parsed(parse_server, _STRING, str)]
Resolvers = Annotated[tuple[Annotated[Resolver, values.Parsed(parse_resolver, _STRING, str)], ...], values.OneOrMany()]
Blocks = Annotated[tuple[Annotated[Block, values.Parsed(parse_block, _STRING, str)], ...], values.OneOrMany()]
