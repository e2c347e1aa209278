package kafkago

import (
	"testing"

	"sluice/stream/kafka/kafkatest"
)

func TestConformance(t *testing.T) { kafkatest.Run(t, New) }
