#!/bin/bash
# images.sh FOLDER TAG RELEASED: build every image that the node runs into FOLDER/*.oci, with no registry.
# RELEASED is a checkout of the last release. FOLDER/store keeps the layers, so a second run rebuilds only what changed.
set -euo pipefail
out=$(realpath "$1")
export TAG=$2
released=$3
mkdir -p "$out"/{store,tmp}
rm -rf "$out"/tmp/*.oci
mount --bind "$out/store" /var/lib  # The caller gave us a mount namespace of our own.
mount -t tmpfs tmpfs /run/lock
export TMPDIR=$out/tmp CONTAINERS_STORAGE_CONF=$out/storage.conf
printf '[storage]\ndriver="overlay"\ngraphroot="/var/lib/containers"\nrunroot="/run/lock/containers"\n' \
  >"$CONTAINERS_STORAGE_CONF"
missing() { ! buildah inspect --type image "$1" &>/dev/null; }

if missing localhost/pause:e2e; then
  container=$(buildah from scratch)
  buildah copy --quiet "$container" "$(realpath "$(command -v catatonit)")" /pause
  buildah config --entrypoint '["/pause", "-P"]' --user 65535:65535 "$container"
  buildah commit --quiet --rm "$container" localhost/pause:e2e
fi

if missing localhost/python:e2e; then  # Stands in for python:3.11-slim.
  container=$(buildah from scratch)
  root=$(buildah mount "$container")
  debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm "$root"
  rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/* "$root"/usr/share/{doc,man,locale}
  buildah config --env PATH=/usr/sbin:/usr/bin:/sbin:/bin "$container"
  buildah commit --quiet --rm "$container" localhost/python:e2e
fi

if missing localhost/servers:e2e; then  # Stands in for Fabric's and SeaweedFS's images.
  container=$(buildah from --pull-never localhost/python:e2e)
  for program in peer orderer weed; do
    buildah copy --quiet "$container" "$(realpath "$(command -v $program)")" /usr/bin/$program
  done
  buildah copy --quiet "$container" "$(dirname "$0")/../../servers/builder" /opt/hyperledger/ccaas_builder
  buildah commit --quiet --rm "$container" localhost/servers:e2e
fi

# The build trusts the same CA, and sees the same wheels, as pip outside.
options=(--pull-never --isolation chroot --network host --build-arg BASE_IMAGE=localhost/python:e2e)
options+=(--volume "$out/pip.conf:/etc/pip.conf:ro")
echo '[global]' >"$out/pip.conf"
if [ -n "${PIP_CERT:-}" ]; then
  echo cert=/run/ca.crt >>"$out/pip.conf"
  options+=(--volume "$PIP_CERT:/run/ca.crt:ro" --volume "$PIP_CERT:/etc/ssl/certs/ca-certificates.crt:ro")
fi
if [ -n "${PIP_FIND_LINKS:-}" ]; then
  echo find-links=/run/wheels >>"$out/pip.conf"
  options+=(--volume "$PIP_FIND_LINKS:/run/wheels:ro" --build-arg TORCH_INDEX_URL=)
fi
build() {
  IMAGES=$1 BUILDER=buildah REGISTRY=localhost/fedkg "$(dirname "$0")/../../../images/build.sh" "${options[@]}"
}
# The last release's code on today's libraries, which spares a second build.
build_released() {
  container=$(buildah from --pull-never "localhost/fedkg/$1:$TAG")
  packages=$(echo "$(buildah mount "$container")"/opt/venv/lib/*/site-packages)
  rm -r "$packages"/{fedkg,fedkg_chaincode}
  cp -r "$released"/{operator/fedkg,chaincode/fedkg_chaincode} "$packages"
  buildah commit --quiet --rm "$container" "localhost/fedkg/$1:released"
}
# The images of one folder share their layers. It appears whole.
save() {
  for name in "${@:2}"; do
    buildah push --quiet --disable-compression "localhost/$name" "oci:$out/tmp/$1.oci:localhost/$name"
  done
  mv "$out/tmp/$1.oci" "$out"
}

# The worker takes longest and is needed last.
build "chaincode operator"
build_released operator
save base pause:e2e servers:e2e fedkg/{chaincode,operator}:"$TAG" fedkg/operator:released
build worker
build_released worker
save worker fedkg/worker:{"$TAG",released}
