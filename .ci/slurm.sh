#!/usr/bin/env bash
# Checks examples/shards.sbatch on a real Slurm. For a count of regions and for a proof, an array of
# four tasks, one of which is killed and run again, must merge to the answer of a single process.
#
# It starts its own munged, slurmctld and slurmd on loopback, and stops them at the end. Run it as
# root, with Debian's slurm-wlm and munge installed. PLICA names a binary, to save building one.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
daemons=()

fail() {
	echo "FAIL: $*" >&2
	tail -n 5 "$work"/*.log "$work"/slurm-*.out >&2
	exit 1
}

# await runs a command until it succeeds, for up to ten minutes.
await() {
	local deadline=$((SECONDS + 600))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		sleep 0.1
	done
}

is_idle() { [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; }
has_no_jobs() { [ -z "$(squeue --noheader)" ]; }

stop_slurm() {
	if ((${#daemons[@]})); then
		timeout 20 scancel --partition=test || true
		kill "${daemons[@]}" || true
		wait
	fi
	rm -rf "$work"
}

start_slurm() {
	local host
	host=$(hostname -s)
	chmod 755 "$work"
	mkdir "$work/state" "$work/spool"
	export SLURM_CONF=$work/slurm.conf
	cat >"$SLURM_CONF" <<-EOF
		ClusterName=test
		SlurmctldHost=$host(127.0.0.1)
		SlurmctldPort=16817
		SlurmdPort=16818
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		SlurmUser=root
		AuthType=auth/munge
		AuthInfo=socket=$work/munge.socket
		StateSaveLocation=$work/state
		SlurmdSpoolDir=$work/spool
		SlurmctldPidFile=$work/slurmctld.pid
		SlurmdPidFile=$work/slurmd.pid
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		JobAcctGatherType=jobacct_gather/none
		MpiDefault=none
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		ReturnToService=2
		SlurmdParameters=config_overrides
		NodeName=$host NodeAddr=127.0.0.1 CPUs=2
		PartitionName=test Nodes=$host Default=YES State=UP
	EOF
	mungekey --create --keyfile="$work/munge.key"
	munged --foreground --socket="$work/munge.socket" --key-file="$work/munge.key" \
		--pid-file="$work/munged.pid" --seed-file="$work/munged.seed" >"$work/munged.log" 2>&1 &
	daemons+=($!)
	await test -S "$work/munge.socket"
	slurmctld -D >"$work/slurmctld.log" 2>&1 &
	daemons+=($!)
	slurmd -D -N "$host" >"$work/slurmd.log" 2>&1 &
	daemons+=($!)
	await is_idle
}

# interrupted_array runs a command alone, for NAME.alone, and then as an array, for NAME.merged.
interrupted_array() {
	local name=$1 job status=0
	local submit=(sbatch --parsable --array=0-3 "$repository/examples/shards.sbatch" "$name" "$@" --checkpoint-every 50ms)
	"$PLICA" "$@" --json >"$name.alone"

	job=$("${submit[@]}")
	await test -e "$name/1.json"
	scancel --batch --signal=KILL "${job}_1"
	await has_no_jobs
	"$PLICA" merge "$name"/*.json >/dev/null 2>"$name.log" || status=$?
	if ((status != 3)) || ! grep -q "not finished: shard 1/4 ($name/1.json)$" "$name.log"; then
		fail "$name: with task 1 killed, merge should name it and exit with 3, not $status"
	fi

	"${submit[@]}" >/dev/null
	await has_no_jobs
	"$PLICA" merge "$name"/*.json --json >"$name.merged" || fail "$name: the second run did not finish"
}

# field prints each value of a JSON field in a file.
field() { sed -n "s/^ *\"$1\": \([^,]*\),\{0,1\}$/\1/p" "$2"; }

trap stop_slurm EXIT
if [ -z "${PLICA:-}" ]; then
	PLICA=$work/plica
	go build -C "$repository" -o "$PLICA" ./cmd/plica
fi
PLICA=$(realpath "$PLICA")
export PLICA
start_slurm
cd "$work"

"$PLICA" new random 4,24,24,24,1 --seed 1 -o deep.json >/dev/null
interrupted_array regions deep.json --box -1:1
cmp regions.alone regions.merged || fail "the counts differ"
echo "ok: $(field regions regions.merged) regions, alone and merged"

gap=1e-6
"$PLICA" new random 9,16,16,1 --seed 1 -o wide.json >/dev/null
interrupted_array range wide.json --box -1:1 --gap "$gap"
paste <(field proved range.alone) <(field proved range.merged) |
	awk -v gap="$gap" 'NF == 2 && $1 - $2 <= gap && $2 - $1 <= gap { agreed++ } END { exit agreed != 2 }' ||
	fail "the ranges differ by more than the gap"
echo "ok: the range is $(field proved range.alone | xargs) alone, and $(field proved range.merged | xargs) merged"
