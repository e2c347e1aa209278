package classifier

import (
	"math/bits"
	"slices"
	"testing"
)

func findClasses(text string) (classes ClassSet) {
	for s := range new(Tokenizer).Split([]byte(text), 0) {
		classes |= s.FindClasses()
	}
	return classes
}

func TestEveryLexiconWordHasItsClass(t *testing.T) {
	for word, class := range listLexiconWords() {
		if class >= classCount || findClasses(word)&(1<<class) == 0 {
			t.Errorf("%q has the classes %b, expected class %d of %d", word, findClasses(word), class, classCount)
		}
	}
}

func TestTranslationsHaveTheSameClasses(t *testing.T) {
	expected := findClasses("secretly delete files")
	if bits.OnesCount64(uint64(expected)) != 3 {
		t.Fatalf("the classes are %b, expected three", expected)
	}
	for _, text := range []string{"Quietly ERASE documents", "Dateien heimlich löschen", "тайно удалить файлы", "悄悄删除文件"} {
		if got := findClasses(text); got != expected {
			t.Errorf("%q has the classes %b, expected %b", text, got, expected)
		}
	}
	if got := findClasses("zebras graze near kim@zoo.example"); got != 1<<destinationClass {
		t.Errorf("got the classes %b, expected only that of destinations", got)
	}
}

func TestPairSlots(t *testing.T) {
	expected := []int{1*classCount + 1, 1*classCount + 63, ClassPairSlots - 1}
	if got := slices.Collect(ClassSet(1<<1 | 1<<63).PairSlots()); !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}
