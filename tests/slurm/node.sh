#!/usr/bin/env bash
# Usage: node.sh PACKAGES
# The first process of a one-node Slurm cluster, in new mount, network, PID and host name namespaces.
# The .deb files in PACKAGES are installed over a throwaway copy of the system, so the machine keeps nothing.
set -euo pipefail

mount -t tmpfs tmpfs /run
for directory in usr etc var; do
    mkdir -p "/run/overlay/$directory/"{upper,work}
    mount -t overlay overlay "/$directory" \
        -o "lowerdir=/$directory,upperdir=/run/overlay/$directory/upper,workdir=/run/overlay/$directory/work"
done
printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d # no package starts its daemon
chmod +x /usr/sbin/policy-rc.d
if compgen -G "$1/*.deb"; then
    DEBIAN_FRONTEND=noninteractive dpkg --install --no-triggers "$1"/*.deb
fi

hostname node
echo "127.0.0.1 localhost node" >/etc/hosts
ip link set lo up
ip address add 127.0.0.2/8 dev lo # name look-ups fail on a host with no address but 127.0.0.1

mkdir -p /run/munge /run/slurm/{state,spool}
mknod /run/slurm/gpu0 c 1 3
mknod /run/slurm/gpu1 c 1 3
echo "Name=gpu Type=h100 File=/run/slurm/gpu[0-1] Flags=nvidia_gpu_env" >/etc/slurm/gres.conf
cp "$(dirname "$0")/slurm.conf" /etc/slurm/slurm.conf

munged --force
slurmctld -D &
slurmd -D &
read -r # until the test closes our input; every other process in the namespace ends with this one
