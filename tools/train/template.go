package main

import (
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"strings"
)

// choicePattern matches the alternatives of a template, such as {send|forward}.
var choicePattern = regexp.MustCompile(`\{[^{}|]*(?:\|[^{}|]*)+\}`)

// expansionRounds is how many times each alternative of a template's longest choice is used.
const expansionRounds = 2

// expandTemplate returns sentences that use every alternative of line, in combinations that
// depend on line alone. A line without alternatives is its own only sentence.
func expandTemplate(line string) []string {
	var choices [][]string
	maxCount := 0
	for _, choice := range choicePattern.FindAllString(line, -1) {
		alternatives := strings.Split(choice[1:len(choice)-1], "|")
		choices, maxCount = append(choices, alternatives), max(maxCount, len(alternatives))
	}
	if len(choices) == 0 {
		return []string{line}
	}
	literals := choicePattern.Split(line, -1)
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(strings.TrimSpace(line)))), 0))
	var sentences []string
	for range expansionRounds {
		for _, alternatives := range choices {
			random.Shuffle(len(alternatives), func(i, j int) { alternatives[i], alternatives[j] = alternatives[j], alternatives[i] })
		}
		for index := range maxCount {
			var sentence strings.Builder
			for i, alternatives := range choices {
				sentence.WriteString(literals[i] + alternatives[index%len(alternatives)])
			}
			sentences = append(sentences, sentence.String()+literals[len(choices)])
		}
	}
	return sentences
}
