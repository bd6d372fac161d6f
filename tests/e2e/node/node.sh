#!/bin/bash
# node.sh FOLDER: a one-node Kubernetes, run under seal.sh. It lives until its standard input closes.
set -euo pipefail
[ $PPID = 1 ] && [ -z "$(ip route)" ] || { echo "run this under seal.sh" >&2; exit 1; }
cd "$1"
mkdir -p log/pods pki cni
ADDRESS=10.244.0.1 PODS=10.244.0.0/24 SERVICES=10.96.0.0/16
export KUBECONFIG=$PWD/admin.conf KUBECACHEDIR=$PWD/kubecache

# A daemon starts again when it ends, so a test restarts one by killing NAME.pid.
daemon() {
  while true; do
    "$@" &>>"log/$1.log" &
    echo $! >"$1.pid"
    wait $! || sleep 1
  done &
}
wait_for() {
  local end=$((SECONDS + 300))
  until "$@" &>/dev/null; do
    [ $SECONDS -lt $end ] || { echo "timed out: $*" >&2; exit 1; }
    sleep .5
  done
}

private_mounts() {
  # Images live in memory: on disk, tearing them down takes minutes.
  mount -t tmpfs tmpfs /run
  mount -t tmpfs -o mode=755 tmpfs /var/lib
  mount --bind log /var/log
  echo "nameserver $ADDRESS" >resolv.conf
  mount --bind resolv.conf /etc/resolv.conf

  # Our own cgroups appear as the root ones.
  umount --recursive /sys
  mount -t sysfs sysfs /sys
  mount -o remount,bind,ro /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  for controller in $(cut -d: -f2 /proc/self/cgroup | sed 's/^$/unified/'); do
    folder=/sys/fs/cgroup/${controller#name=}
    mkdir "$folder"
    case $controller in
      unified) mount -t cgroup2 cgroup2 "$folder" ;;
      name=*) mount -t cgroup -o "none,$controller" cgroup "$folder" ;;
      *) mount -t cgroup -o "$controller" cgroup "$folder" ;;
    esac
  done

  # kubelet would change the host's sysctls. It gets plain files that already hold what it wants.
  for folder in /proc/sys/*; do
    [ "$folder" = /proc/sys/net ] || mount --bind -o ro "$folder" "$folder"
  done
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=$(mktemp -p /run)
    echo "${setting#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${setting%=*}"
  done
  mount --make-rshared /
}

network() {
  hostname node
  ip link set lo up
  ip link add cni0 address 02:00:00:00:00:01 type bridge
  ip address add $ADDRESS/24 dev cni0
  ip link set cni0 up
  ip route add $SERVICES dev cni0
  sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
  cat >cni/pods.conflist <<EOF
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "$PODS", "routes": [{"dst": "0.0.0.0/0"}]}}]}
EOF
}

key() { openssl ecparam -name prime256v1 -genkey -noout -out "pki/$1.key"; }
certificate() {
  key "$1"
  openssl req -x509 -key "pki/$1.key" -subj "$2" -CA pki/ca.crt -CAkey pki/ca.key -out "pki/$1.crt" \
    -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth "${@:3}"
}
# Loopback, so that a kubectl run outside the node's namespace dials no other machine.
user() {
  certificate "$1" "$2"
  install -m 600 /dev/stdin "$1.conf" <<EOF
current-context: e2e
contexts: [{name: e2e, context: {cluster: e2e, user: $1}}]
clusters: [{name: e2e, cluster: {server: "https://127.0.0.1:6443", certificate-authority: $PWD/pki/ca.crt}}]
users: [{name: $1, user: {client-certificate: $PWD/pki/$1.crt, client-key: $PWD/pki/$1.key}}]
EOF
}
credentials() {
  key ca
  key accounts
  openssl req -x509 -key pki/ca.key -subj /CN=e2e -addext keyUsage=critical,keyCertSign -out pki/ca.crt
  certificate server /CN=server \
    -addext "subjectAltName=IP:127.0.0.1,IP:$ADDRESS,IP:10.96.0.1,DNS:kubernetes.default.svc"
  user admin /O=system:masters/CN=admin
  user kubelet /O=system:nodes/CN=system:node:node
  for component in controller-manager scheduler proxy; do user $component /CN=system:kube-$component; done
}

control_plane() {
  daemon etcd --data-dir /var/lib/etcd \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
  # SizeBasedListCostEstimate floods the log on etcd 3.4.
  daemon kube-apiserver --etcd-servers http://127.0.0.1:2379 --feature-gates SizeBasedListCostEstimate=false \
    --advertise-address $ADDRESS --bind-address 0.0.0.0 --service-cluster-ip-range $SERVICES \
    --authorization-mode Node,RBAC \
    --enable-admission-plugins NodeRestriction,OwnerReferencesPermissionEnforcement \
    --client-ca-file pki/ca.crt --tls-cert-file pki/server.crt --tls-private-key-file pki/server.key \
    --service-account-key-file pki/accounts.key --service-account-signing-key-file pki/accounts.key \
    --service-account-issuer https://kubernetes.default.svc --kubelet-preferred-address-types InternalIP \
    --kubelet-client-certificate pki/admin.crt --kubelet-client-key pki/admin.key
  wait_for kubectl get --raw /readyz
  daemon kube-controller-manager --kubeconfig controller-manager.conf --leader-elect=false --secure-port 0 \
    --use-service-account-credentials --service-account-private-key-file pki/accounts.key \
    --root-ca-file pki/ca.crt --flex-volume-plugin-dir /var/lib/flexvolume
  daemon kube-scheduler --kubeconfig scheduler.conf --leader-elect=false --secure-port 0
}

node() {
  cat >containerd.toml <<EOF
version = 2
[plugins."io.containerd.internal.v1.opt"]
path = "/var/lib/containerd-opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:e2e"
restrict_oom_score_adj = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "$PWD/cni"}
EOF
  cat >kubelet.yaml <<EOF
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: {x509: {clientCAFile: $PWD/pki/ca.crt}}
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
volumePluginDir: /var/lib/flexvolume
clusterDNS: [$ADDRESS]
clusterDomain: cluster.local
resolvConf: ""
imageGCHighThresholdPercent: 100  # A collected image could not be pulled again.
evictionHard: {memory.available: 100Mi}
crashLoopBackOff: {maxContainerRestartPeriod: 5s}  # Tests crash containers on purpose.
featureGates: {KubeletCrashLoopBackOffMax: true}
EOF
  cat >proxy.yaml <<EOF
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: $PWD/proxy.conf}
mode: iptables
clusterCIDR: $PODS
oomScoreAdj: 0
conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}  # These are host-wide.
EOF
  cat >Corefile <<EOF
cluster.local {
  bind $ADDRESS
  kubernetes cluster.local {
    kubeconfig $PWD/admin.conf e2e
  }
}
. {
  bind $ADDRESS
  template ANY ANY {
    rcode NXDOMAIN
  }
}
EOF
  daemon containerd --config containerd.toml
  wait_for ctr version
  daemon kubelet --config kubelet.yaml --kubeconfig kubelet.conf --node-ip $ADDRESS
  wait_for kubectl get node node
  daemon kube-proxy --config proxy.yaml
  daemon coredns -conf Corefile
}

private_mounts
network
credentials
control_plane
node
wait_for kubectl get serviceaccount default
wait_for kubectl wait node node --for condition=Ready --timeout 1s
wait_for getent hosts kubernetes.default.svc.cluster.local
wait_for curl --max-time 1 --cacert pki/ca.crt https://10.96.0.1/readyz
touch ready
cat >/dev/null
