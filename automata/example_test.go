package automata_test

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"sluice/automata"
)

func Example() {
	set, err := automata.Compile([]string{`(?i)\binvoice\b`, `refund`, `\d{3}-\d{4}`})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Matching(nil, []byte("Call 555-0100 about the INVOICE.")))
	// Output: [0 2]
}

func ExampleScanner_Find() {
	set, err := automata.Compile([]string{`^to \w+`, `\d+`})
	if err != nil {
		log.Fatal(err)
	}
	// Two inputs in one pass: "room 12" and "to Ada 7". No match spans both.
	for _, m := range set.NewScanner().Find(nil, []byte("room 12to Ada 7"), []int{7, 15}) {
		fmt.Printf("%+v\n", m)
	}
	// Output:
	// {Pattern:1 Part:0 Start:5 End:7}
	// {Pattern:0 Part:1 Start:0 End:6}
	// {Pattern:1 Part:1 Start:7 End:8}
}

func ExampleScanner_FindAll() {
	set, err := automata.Compile([]string{`\d+`})
	if err != nil {
		log.Fatal(err)
	}
	text := []byte("3 of 12")
	for _, m := range set.NewScanner().FindAll(nil, text, nil) {
		fmt.Printf("%s\n", text[m.Start:m.End])
	}
	// Output:
	// 3
	// 12
}

func ExampleAsLiterals() {
	set, err := automata.Compile([]string{"a.b", "c++"}, automata.AsLiterals())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Matching(nil, []byte("a+b in c++")))
	// Output: [1]
}

func ExamplePatternError() {
	patterns := []string{`fine`, `(unclosed`}
	_, err := automata.Compile(patterns)
	if rejected, ok := errors.AsType[*automata.PatternError](err); ok {
		fmt.Printf("line %d: %v\n", rejected.Index+1, rejected.Err)
	}
	// Output: line 2: error parsing regexp: missing closing ): `(unclosed`
}

func ExamplePatternErrors() {
	_, err := automata.Compile([]string{`(unclosed`, `fine`, `a**`})
	fmt.Println(err)
	// Output:
	// pattern 0: error parsing regexp: missing closing ): `(unclosed`
	// pattern 2: error parsing regexp: invalid nested repetition operator: `**`
}

func ExampleAsBytes() {
	set, err := automata.Compile([]string{"\xffSMB", `(?s)MZ.{2}\x90`}, automata.AsBytes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Matching(nil, []byte("\x00\xffSMB MZ\xc3\xa9\x90")))
	// Output: [0 1]
}

func ExampleSet_Matches() {
	set, err := automata.Compile([]string{`\d+`})
	if err != nil {
		log.Fatal(err)
	}
	for m := range set.Matches([]byte("3 of 12")) {
		fmt.Println(m.Start, m.End)
		break
	}
	// Output: 0 1
}

func ExampleSet_NewStream() {
	set, err := automata.Compile([]string{`key-\d+`})
	if err != nil {
		log.Fatal(err)
	}
	stream := set.NewStream()
	for _, chunk := range []string{"a ke", "y-12", "3 and key-4"} {
		fmt.Println(stream.Scan(nil, []byte(chunk)))
	}
	fmt.Println(stream.Finish(nil))
	// Output:
	// []
	// []
	// [{0 0 2 9}]
	// [{0 0 14 19}]
}

func ExampleSet_MatchReader() {
	set, err := automata.Compile([]string{`\d+`})
	if err != nil {
		log.Fatal(err)
	}
	for m, err := range set.MatchReader(strings.NewReader("3 of 12")) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(m.Start, m.End)
	}
	// Output:
	// 0 1
	// 5 7
}
