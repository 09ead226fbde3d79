"""From a pod's specification to the bubblewrap command of each container."""

import re
from base64 import b64decode
from pathlib import Path

from scripts.programs import bin_folder
from tests.kubernetes.control_plane import IN_PODS


class Containers:
    def __init__(self, plane, pod, address, hosts, folder):
        self._plane, self._pod, self._folder = plane, pod, folder
        about, self._user = pod["metadata"], pod["spec"]["securityContext"]
        self._fields = {f"metadata.annotations['{name}']": text for name, text in about.get("annotations", {}).items()}
        self._fields |= {"status.podIP": address, "metadata.namespace": about["namespace"]}
        (folder / "hosts").write_text("".join(f"{address} {name}\n" for name, address in hosts.items()))
        (folder / "passwd").write_text(f"user:x:{self._user['runAsUser']}:{self._user['runAsGroup']}::/:/bin/sh\n")
        for volume in pod["spec"].get("volumes", ()):
            (place := folder / "volumes" / volume["name"]).mkdir(parents=True)
            for name, text in self._files(volume).items():
                (place / name).write_text(text)

    def command(self, container, image):
        environment = image.environment | self._environment(container)
        words = [*container.get("command", ()), *container.get("args", ())]
        words = [re.sub(r"\$\((\w+)\)", lambda found: environment.get(found[1], found[0]), word) for word in words]
        options = ["--unshare-user", "--unshare-pid", "--as-pid-1", "--die-with-parent", "--new-session", "--clearenv"]
        options += ["--uid", self._user["runAsUser"], "--gid", self._user["runAsGroup"], "--cap-drop", "ALL"]
        options += ["--proc", "/proc", "--dev", "/dev", "--chdir", container.get("workingDir", image.folder)]
        options += ["--dir", image.folder]
        for mount in container.get("volumeMounts", ()):
            source = self._folder / "volumes" / mount["name"] / mount.get("subPath", "")
            options += ["--ro-bind" if mount.get("readOnly") else "--bind", source, mount["mountPath"]]
        # After the volumes, since this checkout may lie in /tmp.
        for path in (path for path in image.paths if Path(path).exists()):
            options += ["--ro-bind", path, path]
        for name in ("hosts", "passwd"):
            options += ["--ro-bind", self._folder / name, f"/etc/{name}"]
        if container["securityContext"].get("readOnlyRootFilesystem"):
            options += ["--remount-ro", "/"]
        for name, value in environment.items():
            options += ["--setenv", name, value]
        entrypoint = () if "command" in container else image.entrypoint
        return list(map(str, [bin_folder() / "bwrap", *options, "--", *entrypoint, *words]))

    def _environment(self, container):
        assert self._pod["spec"]["enableServiceLinks"] is False
        variables = dict(zip(("KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"), map(str, IN_PODS), strict=True))
        for source in container.get("envFrom", ()):
            variables |= self._data("secrets", source["secretRef"]["name"])
        for each in container.get("env", ()):
            match each.get("valueFrom"):
                case {"secretKeyRef": {"name": name, "key": key}}:
                    variables[each["name"]] = self._data("secrets", name)[key]
                case {"fieldRef": {"fieldPath": path}}:
                    variables[each["name"]] = self._fields[path]
                case _:
                    variables[each["name"]] = each["value"]
        return variables

    def _files(self, volume):
        namespace = self._fields["metadata.namespace"]
        match volume:
            case {"configMap": {"name": name}}:
                return self._data("configmaps", name)
            case {"secret": {"secretName": name}}:
                return self._data("secrets", name)
            case {"projected": _}:  # The API server adds it to a pod that is to have its account's token.
                token = self._plane.token_of(namespace, self._pod["spec"]["serviceAccountName"])
                return {"token": token, "namespace": namespace} | self._data("configmaps", "kube-root-ca.crt")
        assert "emptyDir" in volume or "persistentVolumeClaim" in volume
        return {}

    def _data(self, kind, name):
        data = self._plane.get(f"/api/v1/namespaces/{self._fields['metadata.namespace']}/{kind}/{name}").get("data", {})
        return {key: b64decode(text).decode() if kind == "secrets" else text for key, text in data.items()}
