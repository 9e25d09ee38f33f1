"""Twenty good updates in a row raise no alarm. `make good-updates` runs it; CI does not, since it takes too long."""

from sandbox import flannel
from sandbox.nodes.hub import HUB_ADDRESS, OUTSIDE_NAME
from tests.rollouts import held, leftovers

UPDATES = 20


def test_good_updates_raise_no_alarm(tmp_path):
    """With the default soak, and with the DNS detector beside the probes."""
    with flannel.cluster(tmp_path) as cluster:
        other_release = flannel.release("flannel-next", "true")
        cluster.load(other_release)
        images = [flannel.release().reference, other_release.reference]
        changes = [
            lambda turn: {"image": images[(turn + 1) % 2]},
            lambda turn: {"kubeProxy": {"resources": {"requests": {"memory": f"{60 + turn}Mi"}}}},
            lambda turn: {"coredns": {"cache": {"ttlSeconds": 20 + turn}, "stubZones": {OUTSIDE_NAME: [HUB_ADDRESS]}}},
            lambda turn: {"flannel": {"mtu": 1450 - 10 * turn}},
        ]
        stack, settings = cluster.stack(**flannel.settings(cluster)), {}
        stack.up()
        for number in range(UPDATES):
            settings |= changes[number % len(changes)](number // len(changes))
            stack.configure(flannel.settings(cluster, **settings))
            output = stack.up().output
            assert " passed." in output and "unproven" not in output.lower(), output
            assert (held(cluster.api), leftovers(cluster.api)) == ([], [])
