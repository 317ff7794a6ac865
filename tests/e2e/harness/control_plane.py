"""etcd and kube-apiserver on free loopback ports, and the optional real controllers."""

import secrets
from functools import cached_property
from pathlib import Path
from typing import Optional

import yaml

from .api import DEFAULT_NAMESPACE, Api, Object
from .certificates import Authority
from .chart import Account, create_access, request_token
from .process import LOOPBACK, Argument, Process, free_port, http_get
from .programs import find_program

ADMIN = "admin"
# A user who may do only what a test grants by RBAC.
TENANT = "tenant"
_GROUPS = {ADMIN: "system:masters", TENANT: "tenants"}


class ControlPlane:
    """Keeps its data, keys and logs in a folder that the caller owns. As a context manager, it
    starts, and at the end kills all that it started. Ports and credentials survive a restart."""

    etcd: Process
    api_server: Process

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.etcd_data = folder / "etcd"
        self.etcd_port = free_port()
        self.port = free_port()
        self.url = f"https://{LOOPBACK}:{self.port}"
        self.authority = Authority(folder)
        self.tokens = {user: secrets.token_hex(16) for user in _GROUPS}
        self.api = Api(self.port, self.authority.certificate, self.tokens[ADMIN])
        self.kubeconfig = self.write_kubeconfig(ADMIN, {"token": self.tokens[ADMIN]})
        self._peer_port = free_port()
        self._serving = self.authority.issue_server("kube-apiserver")
        self._processes: list[Process] = []

    def __enter__(self) -> "ControlPlane":
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def start(self) -> None:
        self.start_etcd()
        self.start_api_server()

    def kill(self) -> None:
        for process in reversed(self._processes):
            process.kill()

    def spawn(self, program: Path, *arguments: Argument) -> Process:
        """Starts a process that ends, at the latest, with the control plane."""
        log_path = self.folder / f"{program.name}-{len(self._processes)}.log"
        self._processes.append(Process([program, *arguments], log_path))
        return self._processes[-1]

    def start_etcd(self) -> None:
        clients = f"http://{LOOPBACK}:{self.etcd_port}"
        peers = f"http://{LOOPBACK}:{self._peer_port}"
        self.etcd = self.spawn(
            find_program("etcd"),
            f"--data-dir={self.etcd_data}",
            "--unsafe-no-fsync",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
            # A lone member still waits out an election before it serves.
            "--heartbeat-interval=40",
            "--election-timeout=200",
        )
        self.etcd.wait_ready(lambda: http_get(self.etcd_port, "/health")[0] == 200)

    def start_api_server(self, *flags: str) -> None:
        """Also restarts it, after api_server.stop() or api_server.kill()."""
        tokens = self.folder / "tokens.csv"
        tokens.write_text(
            "".join(f"{self.tokens[user]},{user},{user},{_GROUPS[user]}\n" for user in _GROUPS)
        )
        self.api_server = self.spawn(
            find_program("kube-apiserver"),
            f"--etcd-servers=http://{LOOPBACK}:{self.etcd_port}",
            f"--bind-address={LOOPBACK}",
            f"--advertise-address={LOOPBACK}",
            f"--secure-port={self.port}",
            f"--tls-cert-file={self._serving.certificate}",
            f"--tls-private-key-file={self._serving.key}",
            f"--client-ca-file={self.authority.certificate}",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={self.url}",
            f"--service-account-key-file={self._serving.certificate}",
            f"--service-account-signing-key-file={self._serving.key}",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--endpoint-reconciler-type=none",
            # No controller makes service accounts, and no kubelet lifts the not-ready taint.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            "--delete-collection-workers=16",
            "--shutdown-watch-termination-grace-period=1s",
            *flags,
        )
        self.api_server.wait_ready(self.api.is_ready)

    def start_kube_scheduler(self, *flags: str, config: Optional[Object] = None) -> Process:
        """The real scheduler, with its client limits lifted. config adds to its configuration."""
        path = self.folder / "kube-scheduler.yaml"
        settings = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "leaderElection": {"leaderElect": False},
            "clientConnection": {"kubeconfig": str(self.kubeconfig), "qps": 1e4, "burst": 10000},
            **(config or {}),
        }
        path.write_text(yaml.safe_dump(settings))
        program = find_program("kube-scheduler")
        return self.spawn(program, f"--config={path}", "--secure-port=0", *flags)

    def start_controller_manager(self, *controllers: str) -> Process:
        """Runs the named controllers alone, since the node controller would evict every pod."""
        return self.spawn(
            find_program("kube-controller-manager"),
            f"--kubeconfig={self.kubeconfig}",
            f"--controllers={','.join(controllers)}",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=1000",
            "--kube-api-burst=1000",
        )

    @cached_property
    def account(self) -> Account:
        """The chart's ServiceAccount, with the chart's permissions, made on first use. It may keep
        Leases in the default namespace, and follow the ConfigMap default/policy."""
        create_access(self.api, {"extraConfigMaps": [f"{DEFAULT_NAMESPACE}/policy"]})
        return self.account_of("berth", DEFAULT_NAMESPACE)

    def account_of(self, name: str, namespace: str) -> Account:
        """Credentials for a ServiceAccount that exists."""
        token = request_token(self.api, name, namespace)
        kubeconfig = self.write_kubeconfig(f"{namespace}.{name}", {"token": token})
        return Account(f"system:serviceaccount:{namespace}:{name}", token, kubeconfig)

    def write_kubeconfig(self, name: str, credentials: Object) -> Path:
        """credentials is the "user" entry: a token, a client certificate, an exec plugin..."""
        cluster = {"server": self.url, "certificate-authority": str(self.authority.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "contexts": [{"name": name, "context": {"cluster": "local", "user": name}}],
            "clusters": [{"name": "local", "cluster": cluster}],
            "users": [{"name": name, "user": credentials}],
        }
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(yaml.safe_dump(config))
        return path

    def certificate_credentials(self, user: str = ADMIN) -> Object:
        pair = self.authority.issue_client(user, _GROUPS[user])
        return {"client-certificate": str(pair.certificate), "client-key": str(pair.key)}
