"""What an agent needs from its node: the init containers that prepare it, and the paths that it mounts."""

from collections.abc import Sequence

from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.components.cilium import node_configs, portmap, shared
from eyewall.config import ClusterConfig, constants

_BPF = "/sys/fs/bpf"
_ENVOY_SOCKETS = f"{constants.CILIUM_RUN_DIR}/envoy/sockets"
_SYSCTL_GROUPS = ("net", "kernel")
# Entering the namespaces of the host's first process.
_NSENTER_CAPABILITIES = ("SYS_ADMIN", "SYS_CHROOT", "SYS_PTRACE")


def privileges(config: ClusterConfig, *capabilities: str) -> core.SecurityContextArgs:
    return _privileged() if config.cilium.privileged else _capable(*capabilities)


def module_loading(config: ClusterConfig) -> tuple[str, ...]:
    """iptables loads its kernel modules on demand. Talos starts no container that asks for this."""
    return ("SYS_MODULE",) if config.cilium.load_kernel_modules else ()


def _privileged() -> core.SecurityContextArgs:
    return core.SecurityContextArgs(privileged=True, allow_privilege_escalation=True)


def _capable(*capabilities: str) -> core.SecurityContextArgs:
    granted = core.CapabilitiesArgs(add=sorted(capabilities) or None, drop=["ALL"])
    return core.SecurityContextArgs(capabilities=granted, se_linux_options=pods.host_access())


def init_containers(config: ClusterConfig) -> list[core.ContainerArgs]:
    containers = [node_configs.init_container(config)] if config.reads_node_configs else []
    containers += [_install_cni(config), *portmap.installers(config)]
    if config.cilium.mount_cgroup:
        containers.append(_mount_cgroup(config))
    if config.cilium.sysctl_fix:
        # systemd turns reverse-path filtering on for every new device, which drops packets on Cilium's.
        containers.append(_on_host(config, "apply-sysctl-overwrites", "cilium-sysctlfix"))
    if not config.cilium.privileged:
        containers.append(_mount_bpf(config))
    return [*containers, _clean_state(config)]


def _init(
    config: ClusterConfig,
    name: str,
    command: Sequence[str],
    security: core.SecurityContextArgs,
    mounts: Sequence[core.VolumeMountArgs],
    env: Sequence[core.EnvVarArgs] | None = None,
) -> core.ContainerArgs:
    return core.ContainerArgs(
        name=name,
        image=config.image("cilium_agent"),
        command=command,
        env=env,
        resources=pods.init_resources(),
        security_context=security,
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=mounts,
    )


def _install_cni(config: ClusterConfig) -> core.ContainerArgs:
    # The plugin folder does not belong to root on every node.
    security = privileges(config, "DAC_OVERRIDE")
    name = "install-cni-binaries" if config.cilium_naming == "upstream" else "install-cni"
    return _init(config, name, ["/install-plugin.sh"], security, [pods.mount("cni-bin-dir", "/host/opt/cni/bin")])


def _mount_cgroup(config: ClusterConfig) -> core.ContainerArgs:
    """Socket load balancing attaches to the root of the host's cgroup2 tree, which a container cannot see."""
    return _on_host(config, "mount-cgroup", "cilium-mount", cgroup_root=config.cilium.cgroup_root)


def _on_host(config: ClusterConfig, name: str, program: str, cgroup_root: str | None = None) -> core.ContainerArgs:
    """Run one of the image's static programs on the host, from the one folder there that is sure to allow it."""
    env = [pods.env("BIN_PATH", config.cilium.cni_bin_dir)]
    run = f'--mount=/hostproc/1/ns/mnt "$BIN_PATH/{program}"'
    if cgroup_root:
        env.append(pods.env("CGROUP_ROOT", cgroup_root))
        run = f'--cgroup=/hostproc/1/ns/cgroup {run} "$CGROUP_ROOT"'
    script = f"cp /usr/bin/{program} /hostbin/{program}\nnsenter {run}\nrm /hostbin/{program}\n"
    mounts = [pods.mount("hostproc", "/hostproc"), pods.mount("cni-bin-dir", "/hostbin")]
    security = privileges(config, *_NSENTER_CAPABILITIES, "DAC_OVERRIDE")
    # Under sh, AppArmor on Ubuntu 24.04 can deny nsenter.
    return _init(config, name, ["bash", "-ec", script], security, mounts, env)


def _mount_bpf(config: ClusterConfig) -> core.ContainerArgs:
    """Only a privileged container may pass a mount back to the host, so this does it for an agent that is not."""
    script = f'grep -q " {_BPF} bpf " /proc/mounts || mount -t bpf bpf {_BPF}'
    mounts = [pods.mount("sys-fs-bpf", _BPF, propagation="Bidirectional")]
    return _init(config, "mount-bpf-fs", ["bash", "-ec", script], _privileged(), mounts)


def _clean_state(config: ClusterConfig) -> core.ContainerArgs:
    switches = {
        "CILIUM_ALL_STATE": "clean-cilium-state",
        "CILIUM_BPF_STATE": "clean-cilium-bpf-state",
        "WRITE_CNI_CONF_WHEN_READY": "write-cni-conf-when-ready",
    }
    env = [
        pods.config_map_env(name, config.names.cilium.config_map, key, optional=True) for name, key in switches.items()
    ]
    mounts = [
        pods.mount("sys-fs-bpf", _BPF),
        pods.mount("var-run-cilium", constants.CILIUM_RUN_DIR),
        pods.mount("cilium-cgroup", config.cilium.cgroup_root, propagation="HostToContainer"),
    ]
    # On request it removes devices, BPF programs and maps.
    security = privileges(config, "NET_ADMIN", "SYS_ADMIN", "SYS_RESOURCE", *module_loading(config))
    return _init(
        config, "clean-cilium-state", ["/init-container.sh"], security, mounts, [*env, *pods.apiserver_env(config)]
    )


def agent_mounts(config: ClusterConfig) -> list[core.VolumeMountArgs]:
    privileged = config.cilium.privileged
    mounts = [
        pods.mount("lib-modules", "/lib/modules", read_only=True),
        pods.xtables_lock()[1],
        # State and BPF maps outlive the agent, so that traffic flows while it restarts.
        pods.mount("var-run-cilium", constants.CILIUM_RUN_DIR),
        pods.mount("sys-fs-bpf", _BPF, propagation="Bidirectional" if privileged else "HostToContainer"),
        # The agent enters pods' namespaces to close UDP sockets that are tied to a deleted backend.
        pods.mount("cilium-netns", f"{constants.CILIUM_RUN_DIR}/netns", propagation="HostToContainer"),
        node_configs.mount() if config.reads_node_configs else shared.config_mount(),
        pods.mount("cni-conf-dir", constants.CILIUM_CNI_CONF_MOUNT),
        pods.mount("hubble-tls", constants.HUBBLE_TLS_DIR, read_only=True),
    ]
    if config.runs_envoy_daemon_set:
        mounts.append(pods.mount("envoy-sockets", _ENVOY_SOCKETS))
    if not config.cilium.cgroup_root.startswith(("/run/cilium/", f"{constants.CILIUM_RUN_DIR}/")):
        mounts.append(pods.mount("cilium-cgroup", config.cilium.cgroup_root))
    if not privileged:
        # An unprivileged container's own /proc/sys is read-only.
        mounts += [
            pods.mount(f"proc-sys-{group}", f"{constants.CILIUM_PROC_MOUNT}/sys/{group}") for group in _SYSCTL_GROUPS
        ]
    return mounts


def volumes(config: ClusterConfig) -> list[core.VolumeArgs]:
    cilium = config.cilium
    folders = {
        "var-run-cilium": constants.CILIUM_RUN_DIR,
        "cilium-netns": "/var/run/netns",
        "sys-fs-bpf": _BPF,
        "cilium-cgroup": cilium.cgroup_root,
        "cni-bin-dir": cilium.cni_bin_dir,
        "cni-conf-dir": cilium.cni_conf_dir,
    }
    if config.runs_envoy_daemon_set:
        folders["envoy-sockets"] = _ENVOY_SOCKETS
    sysctls = () if cilium.privileged else _SYSCTL_GROUPS
    enters_the_host = cilium.mount_cgroup or cilium.sysctl_fix
    return [
        pods.host_volume("lib-modules", "/lib/modules"),
        pods.xtables_lock()[0],
        *(pods.host_volume(name, path, "DirectoryOrCreate") for name, path in folders.items()),
        *([pods.host_volume("hostproc", "/proc", "Directory")] if enters_the_host else []),
        *(pods.host_volume(f"proc-sys-{group}", f"/proc/sys/{group}", "Directory") for group in sysctls),
        shared.config_volume(config),
        *([node_configs.volume()] if config.reads_node_configs else []),
        _hubble_certificates(config),
    ]


def _hubble_certificates(config: ClusterConfig) -> core.VolumeArgs:
    files = {"ca.crt": "client-ca.crt", "tls.crt": "server.crt", "tls.key": "server.key"}
    secret = core.SecretProjectionArgs(
        name=config.names.hubble.server_secret,
        optional=True,
        items=[core.KeyToPathArgs(key=key, path=path) for key, path in files.items()],
    )
    projected = core.ProjectedVolumeSourceArgs(default_mode=0o400, sources=[core.VolumeProjectionArgs(secret=secret)])
    return core.VolumeArgs(name="hubble-tls", projected=projected)
