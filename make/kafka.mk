.PHONY: kafka kafka-stop test-kafka test-faults

kafka: ## Start Apache Kafka on 127.0.0.1:9092 (needs Java 25 and Maven)
	@scripts/kafka/cluster.sh start

kafka-stop: ## Stop that broker and delete its data
	@scripts/kafka/cluster.sh stop

test-kafka: ## Test against Apache Kafka, with a short fault test (also needs kcat)
	$(GO) test -tags kafka -short -count=1 -timeout 15m ./stream/kafka/integration

test-faults: ## Run the full fault test: three brokers, three instances, a million events
	$(GO) test -tags kafka -count=1 -timeout 60m -v -run Faults ./stream/kafka/integration
