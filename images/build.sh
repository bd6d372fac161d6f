#!/bin/bash
# Build the three images with buildah or, failing that, docker. Arguments go to the builder:
#   REGISTRY=registry.example.org/fedkg images/build.sh --build-arg BASE_IMAGE=python:3.12-slim
set -euo pipefail
cd "$(dirname "$0")/.."
: "${BUILDER:=$(command -v buildah || echo docker)}"
: "${REGISTRY:=localhost/fedkg}"
: "${TAG:=$(sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)}"
: "${IMAGES:=chaincode operator worker}"
export BUILDAH_LAYERS=true

for image in $IMAGES; do
  "$BUILDER" build --file images/Containerfile --target $image --tag "$REGISTRY/$image:$TAG" "$@" .
done
