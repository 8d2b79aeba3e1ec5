#!/usr/bin/env bash
# For the manylinux image in which a release is built.
set -euo pipefail
dnf config-manager --add-repo https://developer.download.nvidia.com/compute/cuda/repos/rhel8/x86_64/cuda-rhel8.repo
dnf install --assumeyes cuda-nvcc-13-0 cuda-cudart-devel-13-0 ccache eigen3-devel
