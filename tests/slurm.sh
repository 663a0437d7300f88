#!/usr/bin/env bash
# Run a command inside a single-node SLURM, as root: slurm.sh DIR COMMAND...
# The cluster lives in namespaces of its own, so it touches nothing else and ends with the command.
set -euo pipefail
if [ $$ != 1 ]; then
    exec unshare --net --mount --pid --fork --mount-proc --kill-child bash "$0" "$@"
fi
dir=$1 host=$(hostname -s)
shift

ip link set lo up
ip address add 127.0.0.2/8 dev lo  # SLURM's name look-ups want an address other than 127.0.0.1
mkdir -p "$dir"/{etc,state,spool}
cat >"$dir/etc/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
SlurmUser=root
AuthInfo=socket=$dir/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
JobAcctGatherParams=OverMemoryKill
ReturnToService=2
CONF
mount --bind "$dir/etc" /etc/slurm  # srun does not see SLURM_CONF

(umask 077 && head -c 1024 /dev/urandom >"$dir/munge.key")
munged --force --socket="$dir/munge.sock" --key-file="$dir/munge.key" \
    --pid-file="$dir/munge.pid" --log-file="$dir/munge.log" --seed-file="$dir/munge.seed"
slurmctld
slurmd
for _ in $(seq 60); do
    [ "$(sinfo --noheader --format %t)" = idle ] && break
    sleep 1
done
"$@"
