"""A throwaway certificate authority, through the openssl program."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from .process import LOOPBACK, Argument


class KeyPair(NamedTuple):
    certificate: Path
    key: Path


def _create(stem: Path, subject: str, *options: Argument) -> KeyPair:
    pair = KeyPair(Path(f"{stem}.crt"), Path(f"{stem}.key"))
    # An empty configuration keeps the system's default extensions out.
    command: list[Argument] = ["openssl", "req", "-config", "/dev/null", "-x509", "-days", "7"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    command += ["-subj", subject, "-out", pair.certificate, "-keyout", pair.key, *options]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"openssl could not make {pair.certificate}:\n{result.stderr}")
    return pair


class Authority:
    def __init__(self, folder: Path, name: str = "authority") -> None:
        self._folder = folder
        self.certificate, self._key = _create(
            folder / name,
            f"/CN={name}",
            *("-addext", "basicConstraints=critical,CA:TRUE"),
            *("-addext", "keyUsage=critical,keyCertSign"),
        )

    def _issue(self, name: str, subject: str, extension: str) -> KeyPair:
        signer: list[Argument] = ["-CA", self.certificate, "-CAkey", self._key]
        return _create(self._folder / name, subject, *signer, "-addext", extension)

    def issue_server(self, name: str) -> KeyPair:
        return self._issue(name, f"/CN={name}", f"subjectAltName=IP:{LOOPBACK},DNS:localhost")

    def issue_client(self, user: str, group: str) -> KeyPair:
        return self._issue(f"client-{user}", f"/CN={user}/O={group}", "extendedKeyUsage=clientAuth")
