#!/usr/bin/env bash
# Runs Apache Kafka (KRaft) on loopback, for development and tests. Needs Java 25 and Maven.
#
#   cluster.sh start [NODES]   start the nodes that are not running, and wait until they are ready
#   cluster.sh kill NODE       send SIGKILL to one node; start restarts it
#   cluster.sh stop            kill every node and delete its data
#   cluster.sh fetch           only download the jars
#
# Node n listens on KAFKA_PORT + 2(n-1), and its controller on the port after that.
# Data and logs go to KAFKA_DIR. KAFKA_PROPERTIES holds further lines of broker settings.
set -euo pipefail

required_java_version=25
script_directory=$(cd "$(dirname "$0")" && pwd)
port=${KAFKA_PORT:-9092}
dir=${KAFKA_DIR:-$script_directory/../../.cache/kafka-$port}
jars=${XDG_CACHE_HOME:-$HOME/.cache}/sluice/kafka-$(cksum <"$script_directory/pom.xml" | cut -d' ' -f1)
# A small heap and only the C1 compiler: these brokers are short-lived and share their CPUs.
read -ra jvm <<<"${KAFKA_JVM:--Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1}"
jvm+=(-Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info -cp "$jars/*")

fail() { echo "$*" >&2; exit 1; }
get_client_port() { echo $((port + 2 * ($1 - 1))); }

# check_java_version fails unless the java on the PATH is recent enough.
check_java_version() {
	local version
	version=$(java -version 2>&1 | sed -nE 's/.* version "([0-9]+).*/\1/p') || true
	((${version:-0} >= required_java_version)) ||
		fail "Java $required_java_version or later is required, but the version on the PATH is ${version:-none}." \
			"Install a JDK, such as Eclipse Temurin or conda-forge's openjdk (Debian 12 has none that recent)."
}

# is_node_running reports whether the node with data directory $1 is running.
# The command line is checked because a stale file may name a process id that has been reused.
is_node_running() {
	[ -f "$1/pid" ] && ps -ww -o args= -p "$(cat "$1/pid")" | grep -q 'node.properties'
}

kill_node() {
	is_node_running "$1" || return 0
	kill -9 "$(cat "$1/pid")"
	while is_node_running "$1"; do sleep 0.1; done
}

fetch_jars() {
	[ -d "$jars" ] && return
	command -v mvn >/dev/null || fail "Maven is needed to fetch Kafka: install it (on Debian, apt-get install maven)"
	echo "Fetching Apache Kafka into $jars"
	mvn -B -q -f "$script_directory/pom.xml" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$jars.$$"
	mv "$jars.$$" "$jars"
}

print_node_properties() {
	local node=$1 nodes=$2 voters=() n
	for n in $(seq "$nodes"); do voters+=("$n@127.0.0.1:$(($(get_client_port "$n") + 1))"); done
	cat <<-EOF
		process.roles=broker,controller
		node.id=$node
		controller.quorum.voters=$(IFS=,; echo "${voters[*]}")
		listeners=PLAINTEXT://127.0.0.1:$(get_client_port "$node"),CONTROLLER://127.0.0.1:$(($(get_client_port "$node") + 1))
		controller.listener.names=CONTROLLER
		log.dirs=$dir/$node/data
		default.replication.factor=$nodes
		min.insync.replicas=$((nodes / 2 + 1))
		offsets.topic.replication.factor=$nodes
		offsets.topic.num.partitions=3
		transaction.state.log.replication.factor=$nodes
		transaction.state.log.min.isr=$((nodes / 2 + 1))
		transaction.state.log.num.partitions=1
		group.initial.rebalance.delay.ms=0
		auto.create.topics.enable=false
		log.cleaner.dedupe.buffer.size=16777216
		log.cleaner.backoff.ms=1000
		${KAFKA_PROPERTIES:-}
	EOF
}

start_node() {
	local node_directory=$dir/$1
	mkdir -p "$node_directory"
	: >"$node_directory/log"
	print_node_properties "$1" "$2" >"$node_directory/node.properties"
	# The inner shell expands these and execs the broker, so that the node has one process id.
	# shellcheck disable=SC2016
	nohup bash -c '
		[ -d "$0/data" ] || java "$@" kafka.tools.StorageTool format -t c2x1aWNlLWRldi1rYWZrYQ -c "$0/node.properties" || exit
		exec java "$@" kafka.Kafka "$0/node.properties"' "$node_directory" "${jvm[@]}" >>"$node_directory/log" 2>&1 </dev/null &
	echo $! >"$node_directory/pid"
}

wait_for_node() {
	local node_directory=$dir/$1 deadline=$((SECONDS + 300))
	until grep -q 'Kafka Server started' "$node_directory/log"; do
		sleep 0.3
		if ! is_node_running "$node_directory" || ((SECONDS > deadline)); then
			tail -n 20 "$node_directory/log" >&2
			fail "Kafka node $1 did not start: see $node_directory/log"
		fi
	done
	echo "Apache Kafka is listening on 127.0.0.1:$(get_client_port "$1")"
}

case ${1:-} in
start)
	check_java_version
	fetch_jars
	nodes=${2:-1}
	for node in $(seq "$nodes"); do is_node_running "$dir/$node" || start_node "$node" "$nodes"; done
	for node in $(seq "$nodes"); do wait_for_node "$node"; done
	;;
kill) kill_node "$dir/${2:?kill requires a NODE number}" ;;
stop)
	for node_directory in "$dir"/[1-9]; do
		kill_node "$node_directory"
		[ ! -f "$node_directory/node.properties" ] || rm -r "$node_directory"
	done
	;;
fetch)
	check_java_version
	fetch_jars
	;;
*) fail "usage: $0 start [NODES] | kill NODE | stop | fetch" ;;
esac
