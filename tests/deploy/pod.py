"""The kubelet's part, acted out under a folder that stands for a container's root."""


def container_of(objects, name):
    (container,) = objects[f"Deployment/{name}"]["spec"]["template"]["spec"]["containers"]
    return container


def unpack_pod(objects, name, root):
    """Writes a pod's volumes, and gives its variables. A Secret's key holds 'secret/key'."""
    container = container_of(objects, name)
    volumes = objects[f"Deployment/{name}"]["spec"]["template"]["spec"]["volumes"]
    mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    for volume in volumes:
        folder = root / mounts[volume["name"]].lstrip("/")
        folder.mkdir(parents=True, exist_ok=True)
        if "emptyDir" in volume:
            folder.chmod(0o777)
        for source in volume.get("projected", {}).get("sources", []):
            if secret := source.get("secret"):
                files = {i["path"]: f"{secret['name']}/{i['key']}" for i in secret["items"]}
            else:
                files = objects[f"ConfigMap/{source['configMap']['name']}"]["data"]
            for path, text in files.items():
                (folder / path).write_text(text)

    def value_of(variable):
        if "valueFrom" in variable:
            return "{name}/{key}".format_map(variable["valueFrom"]["secretKeyRef"])
        value = variable["value"]
        return f"{root}{value}" if value.startswith("/") else value

    return {variable["name"]: value_of(variable) for variable in container["env"]}
